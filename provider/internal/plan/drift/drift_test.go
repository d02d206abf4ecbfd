package drift_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
)

func thing(t *testing.T, spec, manager, owned string) object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("test", "apiVersion: example.com/v1\nkind: Thing\nspec: "+spec+
		"\nmetadata: {name: one, managedFields: [{manager: "+manager+", fieldsV1: {'f:spec': "+owned+"}}]}"))
	require.NoError(t, err)
	return objects[0]
}

func TestOnlyWhatPeopleChangeIsDrift(t *testing.T) {
	t.Parallel()
	const (
		size  = `{'f:size': {}}`
		ports = `{'f:ports': {'k:{"port":80,"protocol":"TCP"}': {'f:target': {}}}}`
	)
	for name, c := range map[string]struct {
		wanted, live, manager, owned string
		paths                        []string
		repaired                     string
	}{
		"an edit":                 {"{size: 1}", "{size: 2, extra: x}", "kubectl-edit", size, []string{"spec.size"}, "{size: 1, extra: x}"},
		"a controller's change":   {"{size: 1}", "{size: 2}", "kube-controller-manager", size, nil, ""},
		"our value, normalised":   {"{size: Big}", "{size: big}", "helm", size, nil, ""},
		"a quantity's other form": {"{size: 0.5}", "{size: 500m}", "kubectl", size, nil, ""},
		"a removed field":         {"{size: 1, a: {b: c}}", "{size: 1}", "helm", size, []string{"spec.a.b"}, "{size: 1, a: {b: c}}"},
		"an omitted zero":         {"{size: 1, flag: false, list: [], none: null}", "{size: 1}", "helm", size, nil, ""},
		"a defaulted list key":    {"{ports: [{port: 80, target: 1}]}", "{ports: [{port: 80, protocol: TCP, target: 1}]}", "kubectl", ports, nil, ""},
		"an edited item": {
			"{ports: [{port: 80, target: 1}]}", "{ports: [{port: 9}, {port: 80, protocol: TCP, target: 2}]}", "kubectl", ports,
			[]string{"spec.ports[0].target"}, "{ports: [{port: 9}, {port: 80, protocol: TCP, target: 1}]}",
		},
		"a removed item": {
			"{ports: [{port: 80}, {name: web, port: 81}]}", "{ports: [{port: 80, protocol: TCP}]}", "helm", ports,
			[]string{"spec.ports[web]"}, "{ports: [{port: 80, protocol: TCP}, {name: web, port: 81}]}",
		},
		"an atomic list":            {"{size: [a]}", "{size: [a, b]}", "kubectl", size, []string{"spec.size"}, "{size: [a]}"},
		"a controller's atomic map": {"{size: {app: a}}", "{size: {other: b}}", "flagger", size, nil, ""},
		"filled placeholders":       {"{size: '', list: [], caBundle: Cg==}", "{size: a, list: [b], caBundle: Y2E=}", "kubectl", size, nil, ""},
		"one in an atomic list":     {"{size: [{ca: ''}]}", "{size: [{ca: a}]}", "kubectl", size, nil, ""},
		"an empty item is none":     {"{size: ['']}", "{size: [a]}", "kubectl", size, []string{"spec.size"}, "{size: ['']}"},
		"a script's edit":           {"{size: 1}", "{size: 2}", "OpenAPI-Generator", size, []string{"spec.size"}, "{size: 1}"},
		"an opened list":            {"{size: []}", "{size: [{}]}", "kubectl", size, []string{"spec.size"}, "{size: []}"},
		"a narrowed selector":       {"{size: {}}", "{size: {matchLabels: {a: b}}}", "kubectl", size, []string{"spec.size"}, "{size: {}}"},
		"inside an atomic list": {
			"{size: [{name: v1, served: true}]}", "{size: [{name: v1, served: false}]}", "kubectl", size,
			[]string{"spec.size[v1].served"}, "{size: [{name: v1, served: true}]}",
		},
		"a key of an atomic map": {"{size: {a: b}}", "{size: {a: c, d: e}}", "kubectl", size, []string{"spec.size.a"}, "{size: {a: b, d: e}}"},
		"the last key of a map":  {"{size: {a: b}}", "{size: {}}", "helm", size, []string{"spec.size.a"}, "{size: {a: b}}"},
		"the same, once Flux's":  {"{size: {a: b}}", "{size: {}}", "helm-controller", size, []string{"spec.size.a"}, "{size: {a: b}}"},
		"a set":                  {"{tags: [a, b]}", "{tags: [c, a]}", "helm", `{'f:tags': {'v:"a"': {}}}`, []string{"spec.tags"}, "{tags: [c, a, b]}"},
	} {
		live := thing(t, c.live, c.manager, c.owned)
		untouched := live.DeepCopy()
		changes, repaired := drift.Find(drift.Input{Wanted: thing(t, c.wanted, "none", "{}"), Live: live.Unstructured})
		assert.Equal(t, c.paths, drift.Repairs(changes), name)
		assert.Equal(t, untouched, live.Unstructured, name)
		if c.paths != nil {
			assert.Equal(t, thing(t, c.repaired, c.manager, c.owned).Object, repaired, name)
		}
	}
}

func TestEachChangeHasItsCauseAndItsAuthor(t *testing.T) {
	t.Parallel()
	const (
		a   = `{'f:a': {}}`
		env = `{'f:env': {'k:{"name":"X"}': {'.': {}, 'f:name': {}, 'f:value': {}}}}`
	)
	by := func(manager string) []string { return []string{manager} }
	for name, c := range map[string]struct {
		// stored is empty where the server's defaults are not known.
		wanted, stored, live, manager, owned string
		want                                 drift.Change
	}{
		"edited":                 {"{a: 1}", "", "{a: 2}", "kubectl-edit", a, drift.Change{Path: "spec.a", Cause: drift.Edited, By: by("kubectl-edit")}},
		"removed":                {"{a: 1}", "", "{}", "helm", "{}", drift.Change{Path: "spec.a", Cause: drift.Removed}},
		"a false that was kept":  {"{a: false}", "{a: false}", "{}", "helm", "{}", drift.Change{Path: "spec.a", Cause: drift.Removed}},
		"one that never was":     {"{a: false}", "{}", "{}", "helm", "{}", drift.Change{}},
		"an unknown field":       {"{a: 1}", "{}", "{}", "helm", "{}", drift.Change{}},
		"controlled":             {"{a: 1}", "", "{a: 2}", "flagger", a, drift.Change{Path: "spec.a", Cause: drift.Controlled, By: by("flagger"), Left: true}},
		"a controller's list":    {"{a: []}", "", "{a: [b]}", "operator", a, drift.Change{Path: "spec.a", Cause: drift.Controlled, By: by("operator"), Left: true}},
		"a controller's bundle":  {"{a: ''}", "", "{a: b}", "cainjector", a, drift.Change{}},
		"a person's":             {"{a: ''}", "", "{a: b}", "kubectl", a, drift.Change{Path: "spec.a", Cause: drift.Added, By: by("kubectl"), Left: true}},
		"an added field":         {"{b: 1}", "", "{a: 1, b: 1}", "k9s", a, drift.Change{Path: "spec.a", Cause: drift.Added, By: by("k9s"), Left: true}},
		"by a controller":        {"{b: 1}", "", "{a: 1, b: 1}", "operator", a, drift.Change{}},
		"a default of kubectl's": {"{b: 1}", "{a: 1, b: 1}", "{a: 1, b: 1}", "kubectl", a, drift.Change{}},
		"a first item":           {"{}", "{}", "{env: [{name: X, value: x}]}", "kubectl", env, drift.Change{Path: "spec.env[X]", Cause: drift.Added, By: by("kubectl"), Left: true}},
		"one in an empty list":   {"{env: []}", "{}", "{env: [{name: X, value: x}]}", "kubectl", env, drift.Change{Path: "spec.env[X]", Cause: drift.Added, By: by("kubectl"), Left: true}},
		"a further item": {
			"{env: [{name: A}]}", "", "{env: [{name: A}, {name: X, value: x}]}", "kubectl", env,
			drift.Change{Path: "spec.env[X]", Cause: drift.Added, By: by("kubectl"), Left: true},
		},
		"a field in a piece":   {"{a: [{b: 1}]}", "{a: [{b: 1}]}", "{a: [{b: 1, c: 2}]}", "kubectl", a, drift.Change{Path: "spec.a[0].c", By: by("kubectl")}},
		"a default in a piece": {"{a: [{b: 1}]}", "{a: [{b: 1, c: 2}]}", "{a: [{b: 1, c: 2}]}", "kubectl", a, drift.Change{}},
	} {
		in := drift.Input{Wanted: thing(t, c.wanted, "none", "{}"), Live: thing(t, c.live, c.manager, c.owned).Unstructured}
		if c.stored != "" {
			in.Stored = thing(t, c.stored, "none", "{}").Object
		}
		changes, _ := drift.Find(in)
		if c.want.Path == "" {
			assert.Empty(t, changes, name)
			continue
		}
		assert.Equal(t, []drift.Change{c.want}, changes, name)
		in.Exempt = func(path string) bool { return path == c.want.Path }
		changes, _ = drift.Find(in)
		assert.Empty(t, changes, "%s, when exempt", name)
	}
}

func TestRulesExemptPathsAndWhatIsBelowThem(t *testing.T) {
	t.Parallel()
	api := object.Key{GroupKind: object.Deployment, Name: "api"}
	rules := drift.Rules{
		{Selector: object.Selector{Kind: "Deployment"}, Paths: []string{"spec.replicas", "spec.containers[*].env"}},
		{Selector: object.Selector{Kind: "Secret"}},
	}
	for path, exempt := range map[string]bool{
		"spec.replicas": true, "spec.containers[main].env[A].value": true,
		"spec.replicasMax": false, "spec.containers[main].image": false, "": false,
	} {
		assert.Equal(t, exempt, rules.Exempt(api, path), path)
	}
	assert.True(t, rules.Exempt(object.Key{GroupKind: object.Secret, Name: "any"}, ""))
}

package drift_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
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
		"a set":                     {"{tags: [a, b]}", "{tags: [c, a]}", "helm", `{'f:tags': {'v:"a"': {}}}`, []string{"spec.tags"}, "{tags: [c, a, b]}"},
	} {
		live := thing(t, c.live, c.manager, c.owned)
		untouched := live.DeepCopy()
		paths, repaired := drift.Find(thing(t, c.wanted, "none", "{}"), live.Unstructured, func(string) bool { return false })
		assert.Equal(t, c.paths, paths, name)
		assert.Equal(t, untouched, live.Unstructured, name)
		if c.paths != nil {
			assert.Equal(t, thing(t, c.repaired, c.manager, c.owned).Object, repaired, name)
		}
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

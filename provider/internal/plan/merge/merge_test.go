package merge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// Each form has a place for the fields of a case.
const (
	pod        = "apiVersion: v1, kind: Pod, spec: {%s}"
	container  = "apiVersion: v1, kind: Pod, spec: {containers: [{name: main, %s}]}"
	deployment = "apiVersion: apps/v1, kind: Deployment, spec: {%s}"
	service    = "apiVersion: v1, kind: Service, spec: {%s}"
	secret     = "apiVersion: v1, kind: Secret, %s"
	widget     = "apiVersion: example.com/v1, kind: Widget, spec: {%s}"
)

type example struct {
	form string
	// before has the earlier manifests, between bars. With "-" there is none.
	before, wanted, live string
	// owners is a list of managers, each with the fields that it has below spec.
	owners string
	want   string
}

func parse(t *testing.T, form, fields, owners string) object.Object {
	t.Helper()
	var entries []string
	for owner := range strings.SplitSeq(owners, "|") {
		if manager, owned, ok := strings.Cut(strings.TrimSpace(owner), " "); ok {
			manager, subresource, _ := strings.Cut(manager, "/")
			entries = append(entries, fmt.Sprintf("{manager: %s, subresource: %q, fieldsV1: {'f:spec': %s}}", manager, subresource, owned))
		}
	}
	objects, err := object.Parse(object.Split("test", fmt.Sprintf("{metadata: {name: a, managedFields: [%s]}, "+form+"}", strings.Join(entries, ", "), fields)))
	require.NoError(t, err)
	return objects[0]
}

func check(t *testing.T, in merge.Input, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		in.Wanted, in.Live, in.Before = parse(t, e.form, e.wanted, ""), parse(t, e.form, e.live, e.owners).Unstructured, nil
		for before := range strings.SplitSeq(e.before, "|") {
			if before != "-" {
				in.Before = append(in.Before, parse(t, e.form, before, ""))
			}
		}
		live := in.Live.DeepCopy()
		assert.Equal(t, parse(t, e.form, e.want, e.owners).Object, merge.Merge(in).Object.Object, name)
		assert.Equal(t, live, in.Live, "%s: the input must stay as it was", name)
	}
}

func TestWhatTheChartDropsIsGoneAndWhatOthersAddStays(t *testing.T) {
	t.Parallel()
	const main, sidecar = "{name: main, image: a}", "{name: sidecar, image: b}"
	check(t, merge.Input{}, map[string]example{
		"a field":                 {pod, "hostname: a", "", "hostname: b, subdomain: c", "kubectl {'f:hostname': {}}", "subdomain: c"},
		"an item":                 {pod, "containers: [" + main + ", " + sidecar + "]", "containers: [" + main + "]", "containers: [" + main + ", " + sidecar + "]", "", "containers: [" + main + "]"},
		"an injected item":        {pod, "containers: [" + main + "]", "containers: [" + main + "]", "containers: [" + sidecar + ", " + main + "]", "", "containers: [" + sidecar + ", " + main + "]"},
		"a failed attempt's":      {pod, "|hostname: a", "", "hostname: a", "", ""},
		"a struct, with defaults": {container, "livenessProbe: {exec: {}}", "", "livenessProbe: {exec: {}, periodSeconds: 10}", "", ""},
		"the chart's data alone":  {secret, "stringData: {a: a}", "", "data: {a: YQ==, theirs: Yg==}", "", "data: {theirs: Yg==}"},
		"the other of a choice":   {deployment, "", "strategy: {type: Recreate}", "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", "", "strategy: {type: Recreate}"},
		"an account's old name":   {pod, "serviceAccountName: a", "", "serviceAccountName: a, serviceAccount: a", "", ""},
		"replicas":                {deployment, "replicas: 2", "", "replicas: 5", "kubectl/scale {'f:replicas': {}}", ""},
		"autoscaled replicas":     {deployment, "replicas: 2", "", "replicas: 5", "keda/scale {'f:replicas': {}}", "replicas: 5"},
		"an edit is put back":     {pod, "hostname: a", "hostname: a", "hostname: b", "kubectl {'f:hostname': {}}", "hostname: a"},
	})
}

func TestNullRemovesAKey(t *testing.T) {
	t.Parallel()
	check(t, merge.Input{}, map[string]example{
		"of a map":               {pod, "nodeSelector: {a: a, b: b}", "nodeSelector: {a: null, b: b}", "nodeSelector: {a: a, b: b}", "", "nodeSelector: {b: b}"},
		"that was left empty":    {pod, "nodeSelector: {a: null}", "nodeSelector: {a: null}", "nodeSelector: {a: ''}", "", "nodeSelector: {}"},
		"in a new map":           {container, "", "resources: {limits: {cpu: null, memory: 1}}", "", "", "resources: {limits: {memory: 1}}"},
		"of a person's":          {pod, "hostname: null", "hostname: null", "hostname: a", "kubectl {'f:hostname': {}}", ""},
		"but not the server's":   {service, "", "clusterIP: null", "clusterIP: 10.0.0.1", "", "clusterIP: 10.0.0.1"},
		"of data":                {secret, "data: {a: YQ==}", "data: {a: null}", "data: {a: YQ==}", "", "data: {}"},
		"of new data":            {secret, "", "data: {a: null}", "", "", "data: {}"},
		"but not what filled it": {secret, "data: {a: null}", "data: {a: null}", "data: {a: YQ==}", "", "data: {a: YQ==}"},
		"of a custom resource":   {widget, "", "a: null", "a: b", "operator {'f:a': {}}", ""},
		"but only once":          {widget, "a: null", "a: null", "a: b", "operator {'f:a': {}}", "a: b"},
		"nor one that is stored": {widget, "a: null", "a: null", "a: null, b: null", "", "a: null, b: null"},
		"until it is dropped":    {widget, "a: null", "", "a: null", "", ""},
	})
	check(t, merge.Input{}, map[string]example{
		"a dropped null in a map":        {pod, "nodeSelector: {a: null, b: b}", "nodeSelector: {b: b}", "nodeSelector: {a: x, b: b}", "", "nodeSelector: {b: b}"},
		"a dropped null in data":         {secret, "data: {a: null}", "", "data: {a: '', b: Yg==}", "", "data: {b: Yg==}"},
		"a dropped null of a controller": {widget, "a: null", "", "a: b", "operator {'f:a': {}}", ""},
		"a dropped null of the server":   {service, "clusterIP: null", "", "clusterIP: 10.0.0.1", "", "clusterIP: 10.0.0.1"},
		"a dropped null for all data":    {secret, "data: null", "", "data: {b: Yg==}", "", "data: {b: Yg==}"},
	})
	for form, c := range map[string][2]string{
		pod: {"nodeSelector: {a: null}, hostname: null", "nodeSelector: {}"}, secret: {"data: {a: null}", "data: {a: ''}"}, widget: {"a: null", "a: null"},
	} {
		assert.Equal(t, parse(t, form, c[1], "").Without("managedFields").Object, merge.Merge(merge.Input{Wanted: parse(t, form, c[0], "")}).Object.Object, "on creation")
	}
}

func TestAListWithRepeatedKeysEndsUpAsTheManifestHasIt(t *testing.T) {
	t.Parallel()
	const info, debug, theirs = "{name: L, value: info}", "{name: L, value: debug}", "{name: X, value: x}"
	env := func(items ...string) string { return "env: [" + strings.Join(items, ", ") + "]" }
	const tcp, udp = "{port: 53, protocol: TCP}", "{port: 53, protocol: UDP}"
	check(t, merge.Input{}, map[string]example{
		"appended":  {container, env(info), env(info, debug), env(info, theirs), "", env(info, debug, theirs)},
		"removed":   {container, env(info, debug), env(info), env(info, debug), "", env(info)},
		"swapped":   {container, env(info, debug), env(debug, info), env(info, debug), "", env(debug, info)},
		"protocols": {service, "ports: [" + tcp + "]", "ports: [" + tcp + ", " + udp + "]", "ports: [{port: 53, protocol: TCP, nodePort: 1}]", "", "ports: [{port: 53, protocol: TCP, nodePort: 1}, " + udp + "]"},
	})
}

func TestANewItemGoesWhereHelmPutsIt(t *testing.T) {
	t.Parallel()
	const a, b, c, theirs = "{name: A}", "{name: B}", "{name: C}", "{name: X}"
	env := func(items ...string) string { return "env: [" + strings.Join(items, ", ") + "]" }
	check(t, merge.Input{}, map[string]example{
		"added":           {container, env(a), env(a, b), env(a, theirs), "", env(a, b, theirs)},
		"in place of one": {container, env(a), env(b, c), env(a, theirs), "", env(theirs, b, c)},
	})
}

func TestAPlaceholderThatWasFilledInStays(t *testing.T) {
	t.Parallel()
	check(t, merge.Input{}, map[string]example{
		"text":                      {pod, "hostname: ''", "hostname: ''", "hostname: a", "kubectl {'f:hostname': {}}", "hostname: a"},
		"a list":                    {container, "args: []", "args: []", "args: [a]", "", "args: [a]"},
		"a map":                     {pod, "nodeSelector: {}", "nodeSelector: {}", "nodeSelector: {a: b}", "", "nodeSelector: {a: b}"},
		"a blank bundle":            {widget, "caBundle: Cg==", "caBundle: Cg==", "caBundle: Y2E=", "kubectl {'f:caBundle': {}}", "caBundle: Y2E="},
		"in a list that changes":    {widget, "l: [{ca: ''}]", "l: [{ca: ''}, {b: c}]", "l: [{ca: a}]", "", "l: [{ca: a}, {b: c}]"},
		"past an unwritten attempt": {pod, "hostname: ''|hostname: b", "hostname: ''", "hostname: a", "", "hostname: a"},
		"but not a written one":     {pod, "hostname: ''|hostname: b", "hostname: ''", "hostname: b", "", "hostname: ''"},
		"nor an emptied value":      {container, "args: [a]", "args: []", "args: [b]", "", "args: []"},
		"nor a zero":                {deployment, "replicas: 0", "replicas: 0", "replicas: 2", "", "replicas: 0"},
	})
}

func TestACustomResourceKeepsItsControllersValues(t *testing.T) {
	t.Parallel()
	check(t, merge.Input{}, map[string]example{
		"unchanged":         {widget, "a: 1", "a: 1", "a: 2", "operator {'f:a': {}}", "a: 2"},
		"changed":           {widget, "a: 1", "a: 3", "a: 2", "operator {'f:a': {}}", "a: 3"},
		"a webhook's":       {widget, "a: [1]", "a: [1]", "a: [1, 2]", "helm {'f:a': {}}", "a: [1, 2]"},
		"a person's":        {widget, "a: 1", "a: 1", "a: 2", "kubectl-edit {'f:a': {}}", "a: 1"},
		"a failed attempt":  {widget, "a: 1|a: 2", "a: 1", "a: 2", "helm {'f:a': {}}", "a: 1"},
		"pruned by the CRD": {widget, "a: [{b: 1, c: 2}]", "a: [{b: 1, c: 2}]", "a: [{b: 1}]", "helm {'f:a': {}}", "a: [{b: 1, c: 2}]"},
	})
}

func TestAFieldThatTheChartHasNotChangedKeepsItsControllersValue(t *testing.T) {
	t.Parallel()
	const scaled, selector = "keda/scale {'f:replicas': {}}", "flagger {'f:selector': {}}"
	const both, primary = "selector: {app: a, tier: b}", "selector: {app: a-primary}"
	const rolling, recreate = "strategy: {rollingUpdate: {maxSurge: 2}}", "strategy: {type: Recreate}"
	check(t, merge.Input{}, map[string]example{
		"replicas":              {deployment, "replicas: 1", "replicas: 1", "replicas: 6", scaled, "replicas: 6"},
		"that the chart raises": {deployment, "replicas: 1", "replicas: 2", "replicas: 6", scaled, "replicas: 2"},
		"that a person scaled":  {deployment, "replicas: 1", "replicas: 1", "replicas: 6", "kubectl/scale {'f:replicas': {}}", "replicas: 1"},
		"that a script scaled":  {deployment, "replicas: 1", "replicas: 1", "replicas: 6", "OpenAPI-Generator/scale {'f:replicas': {}}", "replicas: 1"},
		"of an adopted object":  {deployment, "-", "replicas: 1", "replicas: 6", scaled, "replicas: 1"},
		"a whole selector":      {service, both, both, primary, selector, primary},
		"a changed key of it":   {service, both, "selector: {app: a, tier: c}", primary, selector, "selector: {app: a-primary, tier: c}"},
		"a person's selector":   {service, both, both, primary, "kubectl {'f:selector': {}}", both},
		"another alternative":   {deployment, rolling, rolling, recreate, "operator {'f:strategy': {'f:type': {}}}", recreate},
	})
	check(t, merge.Input{Autoscaled: true}, map[string]example{
		"a count that we carried over": {deployment, "replicas: 1", "replicas: 1", "replicas: 6", "helm {'f:replicas': {}}", "replicas: 6"},
		"a failed attempt's":           {deployment, "replicas: 1|replicas: 6", "replicas: 1", "replicas: 6", "helm {'f:replicas': {}}", "replicas: 1"},
	})
	check(t, merge.Input{Reclaims: func(string) bool { return true }}, map[string]example{
		"a dropped autoscaler's": {deployment, "replicas: 1", "replicas: 1", "replicas: 6", scaled, "replicas: 1"},
		"a dropped canary's":     {service, both, both, primary, selector, both},
	})
}

func TestAPersonsAdditionToAValueOfOnePieceIsPutBack(t *testing.T) {
	t.Parallel()
	const policy = "apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {%s}"
	const narrowed, wider = "podSelector: {matchLabels: {a: b}}", "selector: {matchLabels: {a: b, c: d}}, template: {}"
	check(t, merge.Input{}, map[string]example{
		"an opened policy":      {policy, "ingress: []", "ingress: []", "ingress: [{}]", "kubectl {'f:ingress': {}}", "ingress: []"},
		"a controller's rules":  {policy, "ingress: []", "ingress: []", "ingress: [{}]", "operator {'f:ingress': {}}", "ingress: [{}]"},
		"a narrowed policy":     {policy, "podSelector: {}", "podSelector: {}", narrowed, "kubectl {'f:podSelector': {}}", "podSelector: {}"},
		"a map of entries":      {pod, "nodeSelector: {}", "nodeSelector: {}", "nodeSelector: {a: b}", "kubectl {'f:nodeSelector': {}}", "nodeSelector: {a: b}"},
		"an immutable selector": {deployment, "-", "selector: {matchLabels: {a: b}}", wider, "kubectl {'f:selector': {}}", wider},
	})
}

func TestACustomListWithKeysIsMergedByThem(t *testing.T) {
	t.Parallel()
	const owners = `helm {'f:l': {'k:{"id":1,"zone":"a"}': {'f:id': {}}}}|kubectl {'f:l': {'k:{"id":2,"zone":"a"}': {'f:id': {}}}}`
	const live = "l: [{id: 1, zone: a, v: 1}, {id: 2, zone: a}]"
	check(t, merge.Input{}, map[string]example{
		"changed": {widget, "l: [{id: 1, v: 1}]", "l: [{id: 1, v: 2}]", live, owners, "l: [{id: 1, zone: a, v: 2}, {id: 2, zone: a}]"},
		"dropped": {widget, "l: [{id: 1, v: 1}]", "l: []", live, owners, "l: [{id: 2, zone: a}]"},
		"emptied": {widget, "l: [{id: 1}, {id: 2}]", "l: []", live, owners, "l: []"},
	})
}

func TestWithNoEarlierManifestTheFieldManagersSayWhatWasTheCharts(t *testing.T) {
	t.Parallel()
	const items = `{'f:containers': {'k:{"name":"a"}': {'f:name': {}}, 'k:{"name":"b"}': {'f:name': {}}}}`
	check(t, merge.Input{Inherits: managed.Helm}, map[string]example{
		"a field":        {widget, "-", "", "a: 1, b: 2, c: 3", "helm {'f:a': {}}|operator {'f:b': {}}", "b: 2, c: 3"},
		"a shared map":   {widget, "-", "", "m: {a: 1, b: 2}", "helm {'f:m': {'f:a': {}}}|operator {'f:m': {'f:b': {}}}", "m: {b: 2}"},
		"an atomic map":  {pod, "-", "nodeSelector: {a: b}", "nodeSelector: {c: d}", "helm {'f:nodeSelector': {}}", "nodeSelector: {a: b}"},
		"an item":        {pod, "-", "containers: [{name: a}]", "containers: [{name: a}, {name: b}, {name: c}]", "helm " + items, "containers: [{name: a}, {name: c}]"},
		"an empty value": {widget, "-", "a: '', b: ''", "a: ours, b: theirs", "helm {'f:a': {}}|operator {'f:b': {}}", "a: '', b: theirs"},
	})
}

func TestOthersChangesAtExemptPathsStay(t *testing.T) {
	t.Parallel()
	rules := drift.Rules{{Paths: []string{"spec.size", "spec.containers[*].resources", "spec.nodeSelector.zone"}}}
	in := merge.Input{Exempt: rules.For(object.Key{})}
	const grown = "kubectl {'f:size': {}, 'f:other': {}}"
	check(t, in, map[string]example{
		"changed":            {widget, "size: 1, other: 1", "size: 1, other: 1", "size: 5, other: 5", grown, "size: 5, other: 1"},
		"by the chart too":   {widget, "size: 1", "size: 2", "size: 5", grown, "size: 5"},
		"by the chart alone": {widget, "size: 1", "size: 2", "size: 1", "helm {'f:size': {}}", "size: 2"},
		"removed":            {widget, "size: 1", "size: 1", "", "", ""},
		"dropped":            {widget, "size: 1", "", "size: 5", grown, "size: 5"},
		"in an item":         {container, "image: a, resources: {limits: {cpu: 1}}", "image: b, resources: {limits: {cpu: 1}}", "image: a, resources: {limits: {cpu: 2}}", "", "image: b, resources: {limits: {cpu: 2}}"},
		"in an atomic list":  {widget, "containers: [{name: a, resources: 1}]", "containers: [{name: a, resources: 1, b: c}]", "containers: [{name: a, resources: 2}]", "", "containers: [{name: a, resources: 2, b: c}]"},
		"in a dropped map":   {pod, "nodeSelector: {a: b}", "", "nodeSelector: {a: b, c: d, zone: e}", "", "nodeSelector: {zone: e}"},
		"in a dropped item":  {pod, "containers: [{name: a}, {name: b, resources: {}}]", "containers: [{name: a}]", "containers: [{name: a}, {name: b, resources: {limits: {cpu: 2}}}]", "", "containers: [{name: a}]"},
	})

	in.Before, in.Live = []object.Object{parse(t, widget, "size: 1", "")}, parse(t, widget, "size: 5", grown).Unstructured
	for wanted, spared := range map[string][]string{"size: 1": nil, "size: 2": {"spec.size"}} {
		in.Wanted = parse(t, widget, wanted, "")
		assert.Equal(t, spared, merge.Merge(in).Spared, wanted)
	}
}

func TestAPatchHasOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	live := parse(t, widget, "a: 1, b: {c: 2, d: 3}, e: [1], f: 4", "").Object
	assert.Empty(t, merge.Patch(live, live))
	assert.Equal(t, map[string]any{"spec": parse(t, widget, "b: {d: null}, e: [2], f: null, g: 5", "").Object["spec"]},
		merge.Patch(live, parse(t, widget, "a: 1, b: {c: 2}, e: [2], g: 5", "").Object))
}

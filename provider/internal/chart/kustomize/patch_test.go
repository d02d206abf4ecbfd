package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func parse(t *testing.T, text string) any {
	t.Helper()
	documents, err := object.ReadStream([]byte(text))
	require.NoError(t, err)
	return documents[0]
}

func objects(t *testing.T, documents ...string) []object.Object {
	t.Helper()
	parsed, err := object.Parse(object.Split("test", strings.Join(documents, "\n---\n")))
	require.NoError(t, err)
	return parsed
}

func namespaceOf(o object.Object) string { return cmp.Or(o.GetNamespace(), "home") }

func TestATargetPicksObjectsAsInKustomize(t *testing.T) {
	t.Parallel()
	all := objects(t,
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front, empty: null}}}",
		"{apiVersion: v1, kind: Service, metadata: {name: web, namespace: other, annotations: {scrape: 'yes'}}}",
		"{apiVersion: example.com/v1, kind: Service, metadata: {name: web.2}}")
	const change = "{spec: {a: b}}"
	for name, c := range map[string]struct {
		target *Target
		body   string
		want   []int
	}{
		"everything":            {&Target{}, change, []int{0, 1, 2}},
		"a whole name":          {&Target{Name: "web"}, change, []int{0, 1}},
		"part of a name":        {&Target{Name: "we"}, change, nil},
		"alternatives":          {&Target{Kind: "Deploy|Service"}, change, []int{1, 2}},
		"a group":               {&Target{Group: "example.com", Version: "v1"}, change, []int{2}},
		"the default namespace": {&Target{Namespace: "home"}, change, []int{0, 2}},
		"a label":               {&Target{LabelSelector: "tier in (front)"}, change, []int{0}},
		"no such annotation":    {&Target{AnnotationSelector: "!scrape"}, change, []int{0, 2}},
		"named by the patch":    {nil, "{apiVersion: v1, kind: Service, metadata: {name: web}}", []int{1}},
		"in another group":      {nil, "{apiVersion: v1, kind: Service, metadata: {name: web.2}}", nil},
		"in another namespace":  {nil, "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home}}", nil},
	} {
		result, err := Apply(t.Context(), all, []Patch{{Name: "p", Target: c.target, Body: parse(t, c.body)}}, namespaceOf)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, slices.Sorted(maps.Keys(result.Edited)), name)
		assert.Equal(t, c.want == nil, len(result.Unmatched) == 1, name)
	}
}

func TestAPatchChangesWhatItNamesAndNothingElse(t *testing.T) {
	t.Parallel()
	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: " + spec + "}"
	}
	for name, c := range map[string]struct{ before, patch, want string }{
		"a list by its key": {
			"{containers: [{name: a, image: x}, {name: b, image: z}]}", "{spec: {containers: [{name: a, image: v}]}}",
			"{containers: [{name: a, image: v}, {name: b, image: z}]}",
		},
		"twin keys in a list that it doesn't name": {
			"{containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}], env: [{name: A, value: x}, {name: A, value: z}]}]}",
			"{spec: {containers: [{name: a, image: v}]}}",
			"{containers: [{name: a, image: v, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}], env: [{name: A, value: x}, {name: A, value: z}]}]}",
		},
		"twin keys beside the one that it names": {
			"{containers: [{name: a, env: [{name: B, value: old}, {name: A, value: x}, {name: A, value: z}]}]}",
			"{spec: {containers: [{name: a, env: [{name: B, value: new}]}]}}",
			"{containers: [{name: a, env: [{name: B, value: new}, {name: A, value: x}, {name: A, value: z}]}]}",
		},
		"a key of two fields": {
			"{containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}, {containerPort: 80}]}]}",
			"{spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP, name: dns}]}]}}",
			"{containers: [{name: a, ports: [{containerPort: 53, protocol: UDP, name: dns}, {containerPort: 53, protocol: TCP}, {containerPort: 80}]}]}",
		},
		"a list replaced":      {"{containers: [{name: a}, {name: b}]}", "{spec: {containers: [{name: c}, {$patch: replace}]}}", "{containers: [{name: c}]}"},
		"nulls and empties":    {"{a: null, volumes: [{name: v, emptyDir: null}], imagePullSecrets: [{}]}", "{spec: {b: 1}}", "{a: null, b: 1, volumes: [{name: v, emptyDir: null}], imagePullSecrets: [{}]}"},
		"an item deleted":      {"{containers: [{name: a}, {name: b}]}", "{spec: {containers: [{name: a, $patch: delete}]}}", "{containers: [{name: b}]}"},
		"a field deleted":      {"{a: 1, b: 2}", "{spec: {a: null}}", "{b: 2}"},
		"a number over a text": {"{a: '1', b: 1}", "{spec: {a: 2, b: '2'}}", "{a: 2, b: '2'}"},
		"text stays text":      {"{a: 'no', b: '0644', c: '2024-01-15', d: \"x\\n\\n\"}", "{spec: {e: 'on'}}", "{a: 'no', b: '0644', c: '2024-01-15', d: \"x\\n\\n\", e: 'on'}"},
		"keys stay text":       {"{'1': a, 'true': b, '<<': c}", "{spec: {'2': d, '1': e}}", "{'1': e, 'true': b, '<<': c, '2': d}"},
		"a flag over a text":   {"{a: 'true', b: 9007199254740993}", "{spec: {a: false}}", "{a: false, b: 9007199254740993}"},
		"a large number":       {"{a: 9007199254740993}", "[{op: add, path: /spec/b, value: 21600000}]", "{a: 9007199254740993, b: 21600000}"},
		"text in a JSON patch": {"{a: 'no', b: '0644', c: '2024-01-15'}", "[{op: add, path: /spec/d, value: 'on'}]", "{a: 'no', b: '0644', c: '2024-01-15', d: 'on'}"},
		"another's name":       {"{a: 1}", "{kind: Other, metadata: {name: q, namespace: r}}", "{a: 1}"},
	} {
		before := objects(t, pod(c.before))
		result, err := Apply(t.Context(), before, []Patch{{Target: &Target{}, Body: parse(t, c.patch)}}, namespaceOf)
		require.NoError(t, err, name)
		assert.Equal(t, objects(t, pod(c.want))[0], result.Edited[0], name)
		assert.Equal(t, objects(t, pod(c.before)), before, name)
	}
}

func TestPatchesSeeWhatEarlierOnesLeft(t *testing.T) {
	t.Parallel()
	result, err := Apply(t.Context(), objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}"), []Patch{
		{Name: "rename", Target: &Target{Name: "old"}, Body: parse(t, "[{op: replace, path: /metadata/name, value: new}]")},
		{Name: "delete", Target: &Target{Name: "new"}, Body: parse(t, "$patch: delete")},
		{Name: "late", Target: &Target{}, Body: parse(t, "data: {}")},
	}, namespaceOf)
	require.NoError(t, err)
	assert.Equal(t, Result{Edited: map[int]object.Object{0: {}}, Unmatched: []string{"late"}}, result)
}

func TestABadPatchSaysWhy(t *testing.T) {
	t.Parallel()
	doubling := "[" + strings.Repeat("{op: copy, from: /list, path: /list/-},", 40) + "]"
	for cause, p := range map[string]Patch{
		"must be a map":                 {Target: &Target{}, Body: "text"},
		"needs a target":                {Body: []any{}},
		"needs an apiVersion":           {Body: parse(t, "{kind: ConfigMap, metadata: {name: c}}")},
		"target: error parsing regexp":  {Target: &Target{Name: "("}, Body: []any{}},
		"target.labelSelector":          {Target: &Target{LabelSelector: "a in"}, Body: []any{}},
		"can't be applied to ConfigMap": {Target: &Target{}, Body: parse(t, "[{op: remove, path: /absent}]")},
		"exceeding the limit":           {Target: &Target{}, Body: parse(t, doubling)},
	} {
		_, err := Apply(t.Context(), objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, list: [a]}"), []Patch{p}, namespaceOf)
		assert.ErrorContains(t, err, cause)
	}
}

func TestPatchesMayWriteOnlySoMuch(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", 1<<20)
	const small = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	for name, c := range map[string]struct{ object, body string }{
		"by their own text": {small, "{data: {a: " + large + "}}"},
		"by copying":        {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: " + large + "}}", "[{op: copy, from: /data/a, path: /data/b}]"},
	} {
		patches := []Patch{{Name: "p", Target: &Target{}, Body: parse(t, c.body)}}
		one := objects(t, c.object)
		_, err := Apply(t.Context(), one, patches, namespaceOf)
		require.NoError(t, err, name)
		_, err = Apply(t.Context(), slices.Repeat(one, 3000), patches, namespaceOf)
		assert.ErrorContains(t, err, "more than the limit of 16 MiB", name)
	}
}

func TestAFailedPatchQuotesNoSecretsData(t *testing.T) {
	t.Parallel()
	patches := []Patch{{Name: "p", Target: &Target{}, Body: parse(t, "{stringData: [Hunter2]}")}}
	failure := func(kind string) string {
		_, err := Apply(t.Context(), objects(t, "{apiVersion: v1, kind: "+kind+", metadata: {name: a}, stringData: {a: Hunter3}}"), patches, namespaceOf)
		require.Error(t, err)
		return err.Error()
	}
	assert.Contains(t, failure("ConfigMap"), "Hunter")
	assert.NotContains(t, failure("Secret"), "Hunter")
}

// waysToPickOne give the target for the object of a name, which is also its label app and its annotation id.
var waysToPickOne = map[string]func(name string) *Target{
	"the patch":  func(string) *Target { return nil },
	"name":       func(name string) *Target { return &Target{Name: name} },
	"prefix":     func(name string) *Target { return &Target{Name: name + ".*"} },
	"label":      func(name string) *Target { return &Target{LabelSelector: "all=same,app=" + name} },
	"annotation": func(name string) *Target { return &Target{AnnotationSelector: "id in (other," + name + ")"} },
}

func TestAPatchLooksOnlyAtTheObjectsThatItMayFit(t *testing.T) {
	t.Parallel()
	for way, target := range waysToPickOne {
		all, patches := patchPerObject(50, target)
		looks := 0
		result, err := Apply(t.Context(), all, patches, func(object.Object) string { looks++; return "home" })
		require.NoError(t, err, way)
		assert.Len(t, result.Edited, 50, way)
		assert.Equal(t, 50, looks, way)
	}
}

func TestAPatchFindsAnObjectByTheLabelsThatAnEarlierOneLeftIt(t *testing.T) {
	t.Parallel()
	const change = "{data: {a: b}}"
	result, err := Apply(t.Context(), objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {app: old, blank: null}}}"), []Patch{
		{Name: "by a null", Target: &Target{LabelSelector: "blank="}, Body: parse(t, change)},
		{Name: "relabel", Target: &Target{LabelSelector: "app==old"}, Body: parse(t, "{metadata: {labels: {app: new}}}")},
		{Name: "by the old label", Target: &Target{LabelSelector: "app=old"}, Body: parse(t, change)},
		{Name: "by the new label", Target: &Target{LabelSelector: "app=new"}, Body: parse(t, change)},
		{Name: "by another value", Target: &Target{LabelSelector: "app!=old"}, Body: parse(t, change)},
		{Name: "once by either", Target: &Target{LabelSelector: "app in (old,new)"}, Body: parse(t, "[{op: remove, path: /data}]")},
		{Name: "delete", Target: &Target{}, Body: parse(t, "{$patch: delete}")},
		{Name: "when it is gone", Target: &Target{LabelSelector: "app=new"}, Body: parse(t, change)},
	}, namespaceOf)
	require.NoError(t, err)
	assert.Equal(t, []string{"by the old label", "when it is gone"}, result.Unmatched)
}

func TestAPatchFindsAnObjectByTheNameThatAnEarlierOneGaveIt(t *testing.T) {
	t.Parallel()
	const change = "{data: {a: b}}"
	result, err := Apply(t.Context(), objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}"), []Patch{
		{Name: "rename", Target: &Target{Name: "old"}, Body: parse(t, "[{op: replace, path: /metadata/name, value: new}]")},
		{Name: "by the old name", Target: &Target{Name: "old"}, Body: parse(t, change)},
		{Name: "by the new name", Target: &Target{Name: "new"}, Body: parse(t, change)},
		{Name: "in any case", Target: &Target{Name: "(?i)NEW"}, Body: parse(t, change)},
		{Name: "by either", Target: &Target{Name: "old|new"}, Body: parse(t, change)},
	}, namespaceOf)
	require.NoError(t, err)
	assert.Equal(t, []string{"by the old name"}, result.Unmatched)
}

func patchPerObject(count int, target func(name string) *Target) (all []object.Object, patches []Patch) {
	for i := range count {
		name := fmt.Sprintf("map-%05d", i)
		metadata := map[string]any{"name": name, "labels": map[string]any{"all": "same", "app": name}, "annotations": map[string]any{"id": name}}
		content := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
		all = append(all, object.Object{Unstructured: &unstructured.Unstructured{Object: content}})
		body := maps.Clone(content)
		body["data"] = map[string]any{"a": "b"}
		patches = append(patches, Patch{Name: "p", Target: target(name), Body: body})
	}
	return all, patches
}

func BenchmarkAPatchPerObject(b *testing.B) {
	for way, target := range waysToPickOne {
		for _, count := range []int{250, 2000} {
			b.Run(fmt.Sprint(way, "/", count), func(b *testing.B) {
				all, patches := patchPerObject(count, target)
				for b.Loop() {
					_, err := Apply(b.Context(), all, patches, namespaceOf)
					require.NoError(b, err)
				}
			})
		}
	}
}

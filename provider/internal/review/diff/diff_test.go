package diff_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func one(t *testing.T, kind, name, fields string) []object.Object {
	t.Helper()
	version := map[string]string{"CustomResourceDefinition": "apiextensions.k8s.io/"}[kind] + "v1"
	objects, err := object.Parse(object.Split("test", fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", version, kind, name, fields)))
	require.NoError(t, err)
	return objects
}

func TestEditsFindItemsByNameOrContent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, after, want string }{
		"nothing":            {"a: [{b: 1}], c: null", "a: [{b: 1.0}]", `null`},
		"a value":            {"spec: {a: 1, b: x}", "spec: {a: 2, b: x}", `[{"path":"spec.a","old":1,"new":2}]`},
		"a type":             {"a: 1", `a: "1"`, `[{"path":"a","old":1,"new":"1"}]`},
		"a map, whole":       {"a: 1", "a: 1, b: {c: {d: 1, e: 2}}", `[{"path":"b.c","new":{"d":1,"e":2}}]`},
		"an empty map":       {"a: 1", "a: 1, emptyDir: {}", `[{"path":"emptyDir","new":{}}]`},
		"a named item":       {"l: [{name: a}, {name: b, v: 1}]", "l: [{name: c}, {name: a}, {name: b, v: 2}]", `[{"path":"l[c]","new":{"name":"c"}},{"path":"l[b].v","old":1,"new":2}]`},
		"namesakes":          {"l: [{name: a, at: x, v: 1}, {name: a, at: z}]", "l: [{name: a, at: x, v: 2}]", `[{"path":"l[a].v","old":1,"new":2},{"path":"l[a]","old":{"at":"z","name":"a"}}]`},
		"an order":           {"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", `[{"path":"l","reordered":true}]`},
		"an insertion":       {"l: [{k: 1}, {k: 2}]", "l: [{k: 0}, {k: 1}, {k: 2}]", `[{"path":"l","added":[{"k":0}]}]`},
		"a similar item":     {"l: [{k: 1, v: 1}]", "l: [{k: 0, v: 0}, {k: 1, v: 2}]", `[{"path":"l[1].v","old":1,"new":2},{"path":"l","added":[{"k":0,"v":0}]}]`},
		"an argument":        {"l: [a, b, c]", "l: [z, a, c]", `[{"path":"l","removed":["b"],"added":["z"]}]`},
		"a list for a value": {"l: a", "l: [a]", `[{"path":"l","old":"a","new":["a"]}]`},
	} {
		got, err := json.Marshal(diff.Edits(one(t, "Pod", "p", c.before)[0].Object, one(t, "Pod", "p", c.after)[0].Object))
		require.NoError(t, err)
		assert.Equal(t, c.want, string(got), name)
	}
}

func TestAMarkedValueIsComparedButNeverShown(t *testing.T) {
	t.Parallel()
	field := func(value any, as diff.Mark) map[string]any {
		return map[string]any{"a": diff.Marked{Value: value, As: as}}
	}
	assert.Empty(t, diff.Edits(map[string]any{"a": "hunter2"}, field("hunter2", diff.Secret)))
	assert.Len(t, diff.Edits(map[string]any{"a": "same"}, field("same", diff.Unknown)), 1)
	assert.Empty(t, diff.Edits(map[string]any{}, field("TCP", diff.Default)))
	edits := diff.Edits(field("hunter2", diff.Withheld), field("hunter3", diff.Secret))
	encoded, err := json.Marshal(edits)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"path": "a", "old": "(hidden)", "new": "[secret]"}]`, string(encoded))
	assert.NotContains(t, fmt.Sprintf("%v %s", edits, edits[0].New), "hunter")
}

func TestAlignTurnsOneSequenceIntoTheOther(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	sequence := func() (items []string) {
		for range random.IntN(300) {
			items = append(items, fmt.Sprint(random.IntN(40)))
		}
		return items
	}
	for range 200 {
		before, after := sequence(), sequence()
		kept := [2][]string{slices.Clone(before), slices.Clone(after)}
		for _, stray := range diff.Align(before, after) {
			kept[map[bool]int{true: 1}[stray.Added]][stray.Index] = ""
		}
		require.Equal(t, strings.Fields(strings.Join(kept[0], " ")), strings.Fields(strings.Join(kept[1], " ")))
	}
	assert.Equal(t, []diff.Difference{{Index: 1}, {Added: true, Index: 1}}, diff.Align([]string{"a", "b", "c"}, []string{"a", "x", "c"}))
}

func TestSameIgnoresGeneratedFieldsAndNamesOnly(t *testing.T) {
	t.Parallel()
	stored := one(t, "Pod", "p", "a: 1, b: 1")
	generated := diff.Fields{"Pod p": {"a"}, "Pod q": {""}}
	assert.True(t, diff.Same(stored, one(t, "Pod", "p", "a: 2, b: 1"), generated))
	assert.False(t, diff.Same(stored, one(t, "Pod", "p", "a: 2, b: 2"), generated))
	assert.True(t, diff.Same(stored, one(t, "Pod", "q", "a: 1, b: 1"), generated))
	assert.False(t, diff.Same(stored, one(t, "Pod", "r", "a: 1, b: 1"), generated))
	assert.False(t, diff.Same(stored, nil, generated))
}

func TestEachObjectOfOneNameIsCompared(t *testing.T) {
	t.Parallel()
	last := one(t, "ConfigMap", "c", "data: {b: x}")
	render := func(value string) []object.Object {
		return append(one(t, "ConfigMap", "c", "data: {a: "+value+"}"), last...)
	}
	fields := diff.Fields{}
	fields.Add(render("p"), render("q"))
	assert.Equal(t, diff.Fields{"ConfigMap c": {"data.a"}}, fields)
	assert.True(t, diff.Same(render("p"), render("p"), nil))
	assert.False(t, diff.Same(render("p"), last, nil))
}

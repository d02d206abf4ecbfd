package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func one(t *testing.T, kind, name, fields string) []object.Object {
	t.Helper()
	version := map[string]string{"CustomResourceDefinition": "apiextensions.k8s.io/"}[kind] + "v1"
	objects, err := object.Parse(object.Split("test", fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", version, kind, name, fields)))
	require.NoError(t, err)
	return objects
}

func changes(view diff.View, before, after []object.Object) string {
	text, _ := view.Changes(before[0], after[0])
	return strings.TrimPrefix(text, "\n  ")
}

func TestChangesShowsEachChangedField(t *testing.T) {
	t.Parallel()
	marked := diff.Fields{"Pod p": {"spec.a"}}
	for name, c := range map[string]struct {
		view                      diff.View
		kind, before, after, want string
	}{
		"a value":      {diff.View{}, "Pod", "spec: {a: 1, b: x}", "spec: {a: 2, b: x}", "spec.a: 1 => 2"},
		"a new map":    {diff.View{}, "Pod", "spec: {}", "spec: {a: {b: x}}", `spec.a.b: (none) => "x"`},
		"a named item": {diff.View{}, "Pod", "env: [{name: a}, {name: b, v: 1}]", "env: [{name: b, v: 2}, {name: a}]", "env[b].v: 1 => 2"},
		"an order":     {diff.View{}, "Pod", "env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "env: (order of items)"},
		"lines":        {diff.View{}, "Pod", `a: "x\nsame"`, `a: "z\nsame"`, "a:\n    - x\n    + z"},
		"a Secret":     {diff.View{}, "Secret", "stringData: {k: old}", "stringData: {k: new}", "data.k: [secret] => [secret]"},
		"masked":       {diff.View{Masked: []diff.Fields{nil, marked}}, "Pod", "spec: {a: [old]}", "spec: {a: [new]}", "spec.a[0]: [secret] => [secret]"},
		"not masked":   {diff.View{Masked: []diff.Fields{marked}}, "Pod", "spec: {ab: 1}", "spec: {ab: 2}", "spec.ab: 1 => 2"},
		"old hidden":   {diff.View{HideOld: true}, "Pod", `a: "x\ny"`, "a: z", `a: [secret] => "z"`},
		"generated":    {diff.View{Generated: marked}, "Pod", "spec: {a: 1}", "spec: {a: 2}", "spec.a: (generated)"},
		"unknown":      {diff.View{Unknown: marked}, "Pod", "spec: {a: 1}", "spec: {a: 7}", "spec.a: 1 => (unknown)"},
	} {
		c.view.Clean = func(text string) string { return text }
		assert.Equal(t, c.want, changes(c.view, one(t, c.kind, "p", c.before), one(t, c.kind, "p", c.after)), name)
	}
}

func TestALargeChangeToACRDIsCounted(t *testing.T) {
	t.Parallel()
	crd := func(fields int) []object.Object {
		var properties []string
		for i := range fields {
			properties = append(properties, fmt.Sprintf("f%d: {type: string}", i))
		}
		return one(t, "CustomResourceDefinition", "c", "spec: {versions: [{name: v1, schema: {openAPIV3Schema: {"+strings.Join(properties, ", ")+"}}}]}")
	}
	view := diff.View{Clean: strings.TrimSpace}
	assert.Equal(t, "spec.versions[v1].schema: 30 entries added, 0 changed, 0 removed", changes(view, crd(1), crd(31)))
	assert.Contains(t, changes(view, crd(1), crd(2)), `f1.type: (none) => "string"`)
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

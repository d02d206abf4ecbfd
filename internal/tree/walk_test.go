package tree_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

type fields = map[string]any

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func TestDifferencesFollowTheWalkersOptions(t *testing.T) {
	t.Parallel()
	byIndex, byLabel := tree.Walker{Lists: tree.ByIndex}, tree.Walker{Lists: tree.ByLabel}
	asText := tree.Walker{Equal: func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }}
	for name, c := range map[string]struct {
		walker              tree.Walker
		before, after, want string
	}{
		"nothing":          {byIndex, "{a: [{b: 1}]}", "{a: [{b: 1}]}", ""},
		"equal scalars":    {byIndex, "1", "1", ""},
		"fields, by key":   {byIndex, "{d: 1, c: 1, b: {x: 1}}", "{c: 1, b: {x: 2}, a: 1}", "+a ~b.x -d"},
		"null and absence": {byIndex, "{a: null, b: null}", "{b: null, c: null}", "-a +c"},
		"what stays shut":  {byIndex, "{a: {b: 1}}", "{a: [1], c: {d: 1}}", "~a +c"},
		"a longer list":    {byIndex, "[a, b]", "[a, c, d]", "~[1] +[2]"},
		"a shorter list":   {byIndex, "[a, null]", "[a]", "-[1]"},
		"moved, by index":  {byIndex, "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", "~[0].name ~[1].name"},
		"moved, by label":  {byLabel, "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", ""},
		"named items":      {byLabel, "[{name: c}, {name: b, v: 1}]", "[{name: b, v: 2}, {name: a}]", "+[a] ~[b].v -[c]"},
		"namesakes":        {byLabel, "[{name: a}, {name: a, v: 1}]", "[{name: a}, {name: a, v: 2}]", "~[1].v"},
		"escaped keys":     {tree.Walker{EscapeKeys: true}, "{a.b: {c: 1}}", "{a.b: {c: 2}}", `~a\.b.c`},
		"another equality": {asText, "{a: 1, b: 1}", "{a: '1', b: '2'}", "~b"},
	} {
		var found []string
		for p := range c.walker.Differences(tree.Pair{Old: parse(t, c.before), New: parse(t, c.after)}, areAlikeCollections) {
			found = append(found, sign(p)+p.Path)
		}
		assert.Equal(t, c.want, strings.Join(found, " "), name)
	}
}

func areAlikeCollections(p tree.Pair) bool {
	kind := reflect.ValueOf(p.Old).Kind()
	return kind == reflect.ValueOf(p.New).Kind() && (kind == reflect.Map || kind == reflect.Slice)
}

func sign(p tree.Pair) string {
	switch {
	case p.Added:
		return "+"
	case p.Removed:
		return "-"
	}
	return "~"
}

func TestAMapThatBecomesAListLosesItsFieldsAndGainsItems(t *testing.T) {
	t.Parallel()
	changed := tree.Pair{Path: "a", Old: fields{"b": "x"}, New: []any{"y", "z"}}
	want := []tree.Pair{
		{Path: "a.b", Key: "b", Index: tree.Absent, Old: "x", Removed: true},
		{Path: "a[0]", Key: "[0]", Index: 0, New: "y", Added: true},
		{Path: "a[1]", Key: "[1]", Index: 1, New: "z", Added: true},
	}
	assert.Equal(t, want, tree.Walker{Lists: tree.ByIndex}.Parts(changed))
	assert.Equal(t, want[:1], tree.Walker{}.Parts(changed))
}

func TestEqualAgreesWithDeepEqual(t *testing.T) {
	t.Parallel()
	values := func() []any {
		return []any{
			nil, "", "1", true, int64(1), 1.0, json.Number("1"), []string{"1"},
			fields(nil), fields{}, fields{"a": nil}, fields{"b": nil}, fields{"a": []any{"1"}}, fields{"a": []any{"2"}},
			[]any(nil), []any{}, []any{nil}, []any{"1"}, []any{"1", "1"},
		}
	}
	for _, a := range values() {
		assert.True(t, tree.Equal(a, a), "%#v", a)
		for _, b := range values() {
			assert.Equal(t, reflect.DeepEqual(a, b), tree.Equal(a, b), "%#v and %#v", a, b)
		}
	}
}

func TestEqualFieldsCostNoAllocation(t *testing.T) {
	const text = "{a: {b: [{c: 1}, text, true, null]}, d: {e: f}}"
	same := tree.Pair{Old: parse(t, text), New: parse(t, text)}
	assert.Zero(t, testing.AllocsPerRun(10, func() { tree.Walker{Lists: tree.ByLabel}.Parts(same) }))
}

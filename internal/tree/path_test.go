package tree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

func TestPathsAreSpeltAsStatesStoreThem(t *testing.T) {
	t.Parallel()
	for want, got := range map[string]string{
		"spec":                    tree.Field("", "spec"),
		"data.tls.crt":            tree.Field("data", "tls.crt"),
		"data..dockerconfigjson":  tree.Field("data", ".dockerconfigjson"),
		"containers[main].image":  tree.Field("containers"+tree.Label(fields{"name": "main"}, 3), "image"),
		"ports[3]":                "ports" + tree.Label(fields{"name": 80}, 3),
		"args[1]":                 "args" + tree.Label("name", 1),
		`labels.example\.com/app`: tree.Field("labels", tree.Escaped("example.com/app")),
	} {
		assert.Equal(t, want, got)
	}
	assert.Equal(t, []string{"[a]", "[1]", "[2]", "[b]"}, tree.Labels([]any{fields{"name": "a"}, fields{"name": "a"}, nil, fields{"name": "b"}}))
}

func TestAPathIsWithinAnotherOnlyByWholeSteps(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		path, outer     string
		within, overlap bool
	}{
		{"a.b", "a.b", true, true},
		{"a.b", "a", true, true},
		{"a[0]", "a", true, true},
		{"a", "", true, true},
		{"a", "a.b", false, true},
		{"ab", "a", false, false},
		{"a[10]", "a[1]", false, false},
	} {
		assert.Equal(t, c.within, tree.Within(c.path, c.outer), "%+v", c)
		assert.Equal(t, c.overlap, tree.Overlap(c.path, c.outer), "%+v", c)
	}
}

func TestAPathIsReducedToItsFields(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]struct{ top, fields string }{
		"":               {"", ""},
		"a":              {"a", "a"},
		"a.b[0]":         {"a", "a.b"},
		"a[x.y].b[1][2]": {"a", "a.b"},
	} {
		assert.Equal(t, want.top, tree.Top(path), path)
		assert.Equal(t, want.fields, tree.WithoutLabels(path), path)
	}
}

package props

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestChangesAreListedByLeafAndNeverLeadIntoASecret(t *testing.T) {
	t.Parallel()
	value := func(text string) property.Value {
		var plain any
		require.NoError(t, yaml.Unmarshal([]byte(text), &plain))
		return From(plain)
	}
	secret := func(text string) property.Value { return value(text).WithSecret(true) }
	for name, c := range map[string]struct {
		before, after property.Value
		shown         []string
		replaces      bool
	}{
		"same":              {value("{tier: a}"), value("{tier: a}"), nil, false},
		"the leaf":          {value("{tier: a, size: 1}"), value("{tier: b, size: 1}"), []string{"update values.tier"}, true},
		"another leaf":      {value("{tier: a, size: 1}"), value("{tier: a, size: 2}"), []string{"update values.size"}, false},
		"added with parent": {value("null"), value("{tier: {a: 1}}"), []string{"add values.tier.a"}, true},
		"removed":           {value("{tier: a}"), value("{}"), []string{"delete values.tier"}, true},
		"a null arrives":    {value("{}"), value("{tier: null}"), []string{"update values"}, true},
		"in a list":         {value("{l: [a, b]}"), value("{l: [a, c, d]}"), []string{"add values.l[2]", "update values.l[1]"}, false},
		"list to map":       {value("{l: [a]}"), value("{l: {a: 1}}"), []string{"update values.l"}, false},
		"dotted key":        {value("{a.b: 1}"), value("{a.b: 2}"), []string{`update values["a.b"]`}, false},
		"empty key":         {value(`{"": 1}`), value(`{"": 2}`), []string{"update values"}, false},
		"inside a secret":   {secret("{tier: a}"), secret("{tier: b}"), []string{"update values"}, true},
		"beside, in secret": {secret("{tier: a, size: 1}"), secret("{tier: a, size: 2}"), []string{"update values"}, false},
		"became secret":     {value("{tier: a}"), secret("{tier: a}"), nil, false},
	} {
		var shown []string
		replaces := false
		for _, change := range Changes("values", property.Map{}.Set("values", c.before), property.Map{}.Set("values", c.after)) {
			shown = append(shown, string(change.Kind)+" "+change.Shown)
			replaces = replaces || change.Replaces([]string{"values.tier"})
		}
		assert.Equal(t, c.shown, slices.Compact(slices.Sorted(slices.Values(shown))), name)
		assert.Equal(t, c.replaces, replaces, name)
	}
}

func TestTheCLIPrintsALiteralAsItIs(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"<{% block x %}>", "<{%reset%}>", "open <{%", "<{<{%%}>%}>", "<{%<{%"} {
		assert.Equal(t, text, colors.Never.Colorize(Literal(text, colors.Reset)))
		assert.NotPanics(t, func() { colors.Always.Colorize(Literal(text, colors.Red)) }, text)
	}
	assert.Panics(t, func() { colors.Always.Colorize("<{% block x %}>") })
}

package provider

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
)

func TestTheCLIPrintsALiteralAsItIs(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"<{% block x %}>", "<{%reset%}>", "open <{%", "<{<{%%}>%}>", "<{%<{%"} {
		assert.Equal(t, text, colors.Never.Colorize(literal(text, colors.Reset)))
		assert.NotPanics(t, func() { colors.Always.Colorize(literal(text, colors.Red)) }, text)
	}
	assert.Panics(t, func() { colors.Always.Colorize("<{% block x %}>") })
}

func TestShieldedInputsComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	raw := toProperty(map[string]any{"values": map[string]any{
		"plain": "a\r\nb", "list": []any{"a", "\x1b[2J"}, "keys": map[string]any{"<{%": property.New("x").WithSecret(true)},
		"empty": []any{property.New(property.Array{}), property.New(property.Map{})},
		"own":   property.New("<{%").WithSecret(true),
	}}).AsMap()
	shielded := shieldInputs(raw)
	assert.False(t, at(shielded, "values", "plain").Secret())
	assert.True(t, at(shielded, "values", "keys").Secret())
	assert.Equal(t, []bool{false, true}, []bool{at(shielded, "values", "list").AsArray().Get(0).Secret(), at(shielded, "values", "list").AsArray().Get(1).Secret()})
	assert.True(t, raw.Equals(unshieldInputs(shielded)))
}

func TestAChangeOfDependenciesIsNamedForWhatItIs(t *testing.T) {
	t.Parallel()
	inputs := func(apis, schemas any) property.Map {
		return toProperty(map[string]any{dependencyAPIs: apis, dependencySchemas: schemas}).AsMap()
	}
	for want, c := range map[string][2]property.Map{
		"the APIs of its dependencies changed":         {inputs(nil, nil), inputs("b", "y")},
		relabelled:                                     {inputs("a", "x"), inputs("b", "x")},
		"a dependency changed":                         {inputs("a", nil), inputs("b", "x")},
		"what its dependencies bring is not known yet": {inputs("a", "x"), inputs(unknownValue, unknownValue)},
	} {
		assert.Equal(t, want, aboutDependencies(c[0], c[1]))
	}
}

package input

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/props"
)

func TestRecheckAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	decode := func(given any) (Recheck, error) {
		config, failures := DecodeConfig(property.Map{}.Set("recheck", props.From(given)))
		setting, _ := ParseRecheck(config.Recheck)
		return setting, failures.Err()
	}
	for given, want := range map[any]Recheck{
		true: {On: true}, "true": {On: true}, false: {}, "false": {}, "": {},
		"1.36": {true, "1.36"}, 1.36: {true, "1.36"}, "v1.36.2": {true, "1.36.2"}, "v1.36.2-eks-1a2b": {true, "1.36.2-eks-1a2b"},
		1.30: {true, "1.30"}, "1.30": {true, "1.30"}, "1.4": {true, "1.40"},
		// The SDKs send a provider's input as JSON, unless it can only be a string.
		`"1.36"`: {true, "1.36"}, `"true"`: {On: true},
	} {
		setting, err := decode(given)
		assert.NoError(t, err, given)
		assert.Equal(t, want, setting, given)
	}
	for _, given := range []any{"latest", 136.0, "2.1", "1.36.x", []any{"1.36"}} {
		_, err := decode(given)
		assert.ErrorContains(t, err, "recheck must be", given)
	}
}

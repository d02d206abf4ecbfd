package validate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

func TestARuleThatAnOlderServerLacksIsOnlyAWarningThere(t *testing.T) {
	t.Parallel()
	const pod = "spec.template.spec."
	for name, c := range map[string]struct {
		base, edits string
		// since is the first of the versions on which it is an error.
		since int
	}{
		"an old rule":              {deployment, pod + "dnsPolicy=Some", 29},
		"in a StatefulSet":         {statefulSet, pod + "dnsPolicy=Some", 34},
		"a field that is dropped":  {deployment, pod + "hostnameOverride=Not_valid", 37},
		"a range with host bits":   {service, "spec.type=LoadBalancer; spec.loadBalancerSourceRanges=[10.0.0.1/8]", 37},
		"a range that is nonsense": {service, "spec.type=LoadBalancer; spec.loadBalancerSourceRanges=[ten]", 29},
		"a mount of a new source": {
			deployment, pod + "volumes=[{name: v, image: {}}]; " + pod + "containers=[{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]", 37,
		},
	} {
		for _, minor := range []int{29, 34, 37} {
			faults := validate.Server{Minor: minor}.BuiltIn(build(t, c.base, c.edits), nil)
			assert.NotEmpty(t, faults, name)
			assert.Equal(t, minor >= c.since, validate.Fails(faults), "%s, on 1.%d: %v", name, minor, faults)
		}
	}
}

package validate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

func TestOnlyTheNamedChecksAreSkippedAndNeverThePlan(t *testing.T) {
	t.Parallel()
	faults := []validate.Fault{{Check: validate.Quota, Detail: "a"}, {Check: "rights", Detail: "b"}, {Check: validate.Plan, Detail: "c"}}
	warnings, errs := validate.Word(validate.Settle(append(faults, faults...), []validate.Check{validate.Quota, validate.Plan}))
	assert.Equal(t, []string{"a (skipChecks lets it pass) [quota]"}, warnings)
	assert.Equal(t, []string{"b [rights]", "c [plan]"}, errs)
}

func TestASkippedCheckLosesItsWarnings(t *testing.T) {
	t.Parallel()
	var faults []validate.Fault
	for _, check := range []validate.Check{validate.Quota, validate.Images, validate.Plan} {
		faults = append(faults, validate.Fault{Check: check, Detail: "a", Warning: true})
	}
	warnings, _ := validate.Word(validate.Settle(faults, []validate.Check{validate.Quota, validate.Plan}))
	assert.Equal(t, []string{"a [images]", "a [plan]"}, warnings)
}

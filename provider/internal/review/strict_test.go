package review

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func TestWhichRisksAreErrors(t *testing.T) {
	t.Parallel()
	known, unknown := Ref{Kind: "Pod", Name: "known"}, Ref{Kind: "Pod", Name: "unknown"}
	_, strict := validate.Combine(validate.Lists{Strict: []validate.Check{"image"}}, validate.Lists{})
	for name, row := range map[string]struct {
		risk Risk
		errs int
	}{
		"a listed kind":             {Risk{Kind: Image, Objects: []Ref{known}}, 1},
		"a routine one":             {Risk{Kind: Image, Objects: []Ref{known}, Routine: true}, 1},
		"one about no object":       {Risk{Kind: Image}, 1},
		"another kind":              {Risk{Kind: Restart, Objects: []Ref{known}}, 0},
		"one of a placeholder":      {Risk{Kind: Image, Objects: []Ref{unknown}}, 0},
		"one of a known object too": {Risk{Kind: Image, Objects: []Ref{unknown, known}}, 1},
	} {
		assert.Len(t, StrictRisks([]Risk{row.risk}, strict, diff.Fields{unknown.key().ID(): {"spec"}}), row.errs, name)
	}
}

package review

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// HasStrictRisks reports whether strictChecks names any kind of risk.
func HasStrictRisks(strict validate.Strict) bool {
	return slices.ContainsFunc(RiskKinds, func(row RiskDoc) bool { return strict.Has(validate.Check(row.Kind)) })
}

// StrictRisks returns as errors the risks whose kinds strictChecks names, routine or not.
// One about an object with unknown fields may come from a placeholder, and is left to the update.
func StrictRisks(risks []Risk, strict validate.Strict, unknown diff.Fields) (errs []validate.Fault) {
	isUnknown := func(ref Ref) bool { return unknown.Has(ref.key(), "") }
	for _, risk := range risks {
		name := validate.Check(risk.Kind)
		mayBePlaceholder := len(risk.Objects) > 0 && !slices.ContainsFunc(risk.Objects, func(ref Ref) bool { return !isUnknown(ref) })
		if strict.Has(name) && !mayBePlaceholder {
			errs = append(errs, strict.Promote(validate.Fault{Check: name, Detail: risk.Message, Warning: true}))
		}
	}
	return errs
}

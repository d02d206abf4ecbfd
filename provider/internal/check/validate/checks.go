package validate

import (
	"fmt"
	"slices"
	"strings"
)

// Check names what found a fault.
type Check string

// The checks that are named outside their own files. Package check has the list of all.
const (
	Validation      Check = "validation"
	Immutable       Check = "immutable"
	PodSecurity     Check = "podSecurity"
	AdmissionPolicy Check = "admissionPolicy"
	LimitRange      Check = "limitRange"
	Quota           Check = "quota"
	Images          Check = "images"
	ServerDryRun    Check = "serverDryRun"
	Dependencies    Check = "dependencies"
	ValuesSchema    Check = "schema"
	// Plan is for what helmchain itself refuses to do, or could not record. It can't be skipped.
	Plan Check = "plan"
)

// Of puts faults down to a check.
func Of(check Check, faults []Fault) []Fault {
	for i := range faults {
		faults[i].Check = check
	}
	return faults
}

// Settle sorts faults and keeps each once. A skipped check loses its warnings, and its errors become warnings.
func Settle(faults []Fault, skipped []Check) []Fault {
	isSkipped := func(f Fault) bool { return f.Check != Plan && slices.Contains(skipped, f.Check) }
	faults = slices.DeleteFunc(slices.Clone(faults), func(f Fault) bool { return f.Warning && isSkipped(f) })
	for i, f := range faults {
		if isSkipped(f) {
			faults[i] = f.Harmless("skipChecks lets it pass")
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(faults, func(a, b Fault) bool { return a.Warning == b.Warning && a.String() == b.String() })
}

// StricterCRDs starts the one warning about all CRDs that may no longer take their instances.
const StricterCRDs = "these CRDs may no longer accept their instances:"

// Word gives the messages for faults.
func Word(faults []Fault) (warnings, errs []string) {
	stricter := StricterCRDs
	for _, f := range faults {
		switch {
		case f.Narrows:
			stricter += fmt.Sprintf("\n  %s: %s [%s]", f.Object.Name, f.Detail, f.Check)
		case f.Warning:
			warnings = append(warnings, f.String())
		default:
			errs = append(errs, f.String())
		}
	}
	if stricter != StricterCRDs {
		warnings = append(warnings, stricter)
	}
	return warnings, errs
}

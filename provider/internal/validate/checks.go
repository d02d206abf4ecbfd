package validate

import "slices"

// Check names what found a fault.
type Check string

// The checks. Their names are inputs of users' programs, and so never change.
const (
	APIs            Check = "apis"
	Validation      Check = "validation"
	Immutable       Check = "immutable"
	Repeats         Check = "duplicates"
	PodSecurity     Check = "podSecurity"
	AdmissionPolicy Check = "admissionPolicy"
	LimitRange      Check = "limitRange"
	Quota           Check = "quota"
	References      Check = "references"
	Rights          Check = "rights"
	ServerDryRun    Check = "serverDryRun"
	Patches         Check = "patches"
	Dependencies    Check = "dependencies"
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

// Sort words faults, each once, and makes warnings of the errors of the skipped checks.
func Sort(faults []Fault, skipped []Check) (warnings, errs []string) {
	for _, f := range faults {
		if !f.Warning && f.Check != Plan && slices.Contains(skipped, f.Check) {
			f = f.Harmless("skipChecks lets it pass")
		}
		if f.Warning {
			warnings = append(warnings, f.String())
		} else {
			errs = append(errs, f.String())
		}
	}
	slices.Sort(warnings)
	slices.Sort(errs)
	return slices.Compact(warnings), slices.Compact(errs)
}

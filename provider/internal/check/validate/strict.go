package validate

import (
	"fmt"
	"slices"
	"strings"
)

// Lists are the skipChecks and the strictChecks of a Chart, or of the provider. Both may name kinds of risk too.
type Lists struct {
	Skip   []Check `json:"skip,omitempty"`
	Strict []Check `json:"strict,omitempty"`
}

// InBoth returns the names about which the lists contradict each other.
func (l Lists) InBoth() []Check {
	return slices.DeleteFunc(slices.Clone(l.Strict), func(name Check) bool { return !slices.Contains(l.Skip, name) })
}

// Strict holds the checks and the kinds of risk whose warnings are errors, each with the setting that lists it.
type Strict map[Check]string

// The settings, as messages name them.
const (
	strictChart    = "this Chart's strictChecks"
	strictProvider = "the provider's strictChecks"
	strictBoth     = "this Chart's and the provider's strictChecks"
)

// Combine adds a Chart's lists to the provider's. Where they disagree, the Chart's win.
func Combine(chart, provider Lists) (skipped []Check, strict Strict) {
	strict = Strict{}
	for _, name := range provider.Strict {
		if !slices.Contains(chart.Skip, name) {
			strict[name] = strictProvider
		}
	}
	for _, name := range chart.Strict {
		strict[name] = strictChart
		if slices.Contains(provider.Strict, name) {
			strict[name] = strictBoth
		}
	}
	return slices.DeleteFunc(slices.Concat(provider.Skip, chart.Skip), strict.Has), strict
}

// Has reports whether the warnings of a check or of a kind of risk are errors.
func (s Strict) Has(name Check) bool { return s[name] != "" }

// Promote makes an error of a warning, if its check is strict.
func (s Strict) Promote(f Fault) Fault {
	if f.Warning && s.Has(f.Check) {
		f.Warning = false
		f.Conditional = false
		f.Narrows = false
		f.Promoted = true
		f.Detail += " (an error by " + s[f.Check] + ")"
	}
	return f
}

// Remedy says how to accept the promoted faults in one Chart, on a line of its own. It is empty if there are none.
func (s Strict) Remedy(faults []Fault) string {
	var steps []string
	for _, f := range faults {
		switch {
		case !f.Promoted:
		case s[f.Check] == strictChart:
			// skipChecks would let the check's errors pass too.
			steps = append(steps, fmt.Sprintf("take %q out of its strictChecks", f.Check))
		case s[f.Check] == strictBoth:
			steps = append(steps, fmt.Sprintf("move %q from its strictChecks to its skipChecks", f.Check))
		default:
			steps = append(steps, fmt.Sprintf("add %q to its skipChecks", f.Check))
		}
	}
	if len(steps) == 0 {
		return ""
	}
	slices.Sort(steps)
	return "\nTo accept that in this Chart alone, " + strings.Join(slices.Compact(steps), ", and ")
}

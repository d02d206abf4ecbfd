package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// String is the risk on one line.
func (r Risk) String() string { return textfile.OneLine(fmt.Sprintf("%s: %s", r.Kind, r.Message)) }

// SplitRisks returns the risks that need a second look, and the routine ones.
func (r Release) SplitRisks() (serious, routine []Risk) {
	for _, risk := range r.Risks {
		if risk.Routine {
			routine = append(routine, risk)
		} else {
			serious = append(serious, risk)
		}
	}
	return serious, routine
}

// RoutineLines counts the routine risks of an install. It lists those of any other change, since the diff leaves to them
// what they tell, such as a new image.
func (r Release) RoutineLines() (lines []string) {
	_, routine := r.SplitRisks()
	if r.Action == Install && len(routine) > 0 {
		return []string{"routine: " + CountRisks(routine)}
	}
	for _, risk := range routine {
		lines = append(lines, risk.String())
	}
	return lines
}

// CountRisks says how many there are of each kind, as in "3 grants, 1 image".
func CountRisks(risks []Risk) string {
	counts := map[RiskKind]int{}
	for _, risk := range risks {
		if risk.Kind == Restart {
			// One risk names all the workloads of a release.
			counts[Restart] += max(len(risk.Objects), 1)
		} else {
			counts[risk.Kind]++
		}
	}
	var parts []string
	for _, kind := range riskOrder {
		if counts[kind] > 0 {
			parts = append(parts, log.Plural(counts[kind], strings.TrimSuffix(string(kind), "s")))
		}
	}
	return strings.Join(parts, ", ")
}

// Rank is lower for a graver kind.
func (k RiskKind) Rank() int { return slices.Index(riskOrder, k) }

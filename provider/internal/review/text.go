package review

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// Lines is the release as the terminal shows it: its counts, its risks, why it changes, and how.
func (r *Release) Lines() []log.Line {
	lines := []log.Line{{Tone: log.Heading, Text: r.title()}}
	for _, line := range r.CommitLines() {
		lines = append(lines, log.Line{Text: line})
	}
	serious, _ := r.SplitRisks()
	for _, risk := range serious {
		lines = append(lines, risk.Line())
	}
	for _, line := range r.RoutineLines() {
		lines = append(lines, log.Line{Text: line})
	}
	if len(r.Reasons) > 0 {
		lines = append(lines, log.Line{Text: Because(r.Reasons)})
	}
	for _, line := range r.Diff {
		lines = append(lines, log.Line{Tone: toneOf(line), Text: line})
	}
	if len(r.NotChecked) > 0 {
		lines = append(lines, log.Line{Text: NotChecked(r.NotChecked)})
	}
	return lines
}

// Line is the risk as the terminal shows it.
func (r Risk) Line() log.Line {
	return log.Line{Tone: log.Alarm, Text: "! " + r.String()}
}

// Because words the reasons for an update.
func Because(reasons []string) string { return listed("updating because:", reasons) }

// NotChecked words what a preview had to take on trust.
func NotChecked(items []string) string { return listed("not checked:", items) }

func listed(heading string, items []string) string {
	if len(items) == 1 {
		return heading + " " + items[0]
	}
	return heading + log.Lines(items)
}

func (r *Release) title() string {
	title := fmt.Sprintf("%s %s %s as revision %d: %s", r.Action, r.Chart, r.Version, r.Revision, r.tally())
	switch r.Action {
	case Keep:
		title = strings.TrimSuffix(fmt.Sprintf("revision %d stays; no hook runs: %s", r.Revision, r.Counts), ": ")
	case Unknown:
		title = "the objects are not known yet"
	}
	return textfile.OneLine(title + " (cluster: " + r.Cluster + ")")
}

// tally is the counts, and says so if there are none.
func (r *Release) tally() string {
	counts := r.Counts.String()
	switch {
	case r.Partial:
		return strings.TrimPrefix(counts+", and whatever the last attempt left undone", ", and ")
	case r.Counts.Add+r.Counts.Change+r.Counts.Recreate+r.Counts.Remove == 0:
		return strings.TrimSuffix("no object changes, "+counts, ", ")
	}
	return counts
}

// String is empty if nothing happens.
func (c Counts) String() string {
	var parts []string
	for i, count := range []int{c.Add, c.Change, c.Recreate, c.Remove} {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " to ", []string{"add", "change", "recreate", "remove"}[i]))
		}
	}
	if c.Hooks > 0 {
		parts = append(parts, log.Plural(c.Hooks, "hook")+" to run")
	}
	return strings.Join(parts, ", ")
}

// toneOf goes by the sign that diffLines has put first.
func toneOf(line string) log.Tone {
	sign, _, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	return map[string]log.Tone{"+": log.Addition, "-": log.Removal, "~": log.Alteration, "+-": log.Alarm}[sign]
}

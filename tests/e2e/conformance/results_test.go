package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A check is a column of the table.
type check string

const (
	offlinePreview check = "Offline preview"
	emptyPreview   check = "Preview"
	installs       check = "Up"
	equalsHelm     check = "Equals Helm"
	steady         check = "No change"
	upgrades       check = "Upgrade"
	destroys       check = "Destroy"
)

var checks = []check{offlinePreview, emptyPreview, installs, equalsHelm, steady, upgrades, destroys}

// A result is one chart's row.
type result struct {
	passed    map[check]bool
	created   int
	generated int
	// left counts what a destroy rightly left, by reason.
	left map[string]int
	// tooLargeForHelm says that Helm could not store the record, so its dry run was the reference.
	tooLargeForHelm bool
}

type results map[string]*result

func (rs results) of(chart string) *result {
	if rs[chart] == nil {
		rs[chart] = &result{passed: map[check]bool{}}
	}
	return rs[chart]
}

// record never overwrites a failure, since a chart that others need may be in several groups.
func (r *result) record(c check, passed bool) {
	earlier, ran := r.passed[c]
	r.passed[c] = passed && (earlier || !ran)
}

func (rs results) table(charts corpus.Charts, surveys map[string]*survey) string {
	header := []string{"Chart", "Objects"}
	for _, c := range checks {
		header = append(header, string(c))
	}
	header = append(header, "Generated fields", "Changed value", "Left by destroy")
	lines := []string{row(header), strings.Repeat("|---", len(header)) + "|"}
	for _, chart := range charts {
		r := rs.of(chart.Name)
		cells := []string{chart.Name, fmt.Sprint(r.created)}
		for _, c := range checks {
			switch passed, ran := r.passed[c]; {
			case !ran:
				cells = append(cells, "not reached")
			case passed:
				cells = append(cells, "ok")
			default:
				cells = append(cells, "**failed**")
			}
		}
		var left []string
		for _, reason := range slices.Sorted(maps.Keys(r.left)) {
			left = append(left, fmt.Sprintf("%s: %d", reason, r.left[reason]))
		}
		lines = append(lines, row(append(cells,
			fmt.Sprint(r.generated), surveys[chart.Name].change.String(), cmp.Or(strings.Join(left, ", "), "nothing"))))
	}
	for _, chart := range charts {
		if rs.of(chart.Name).tooLargeForHelm {
			lines = append(lines, "", "Helm refuses "+chart.Name+", whose record is over 1 MiB, so its reference is `helm install --dry-run=server`.")
		}
		if s, ok := standIns[chart.Name]; ok {
			lines = append(lines, "", fmt.Sprintf("The test cluster gave %s %s.", chart.Name, s.description))
		}
	}
	return "\n" + strings.Join(lines, "\n") + "\n\n"
}

func row(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

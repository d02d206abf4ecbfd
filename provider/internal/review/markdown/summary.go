// Package markdown lays out the summary of a preview for a pull request. It is pure.
package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// SummaryMark starts a summary, so that a bot can find its earlier comment.
const SummaryMark = "<!-- helmchain summary -->\n"

// LongestSummary leaves a workflow room to add to it within GitHub's 65,536 characters for a comment.
const LongestSummary = 60_000

// Of writes the summary for a pull request's comment: the verdict, what needs a look, and folded below that the
// rest. Room goes to the parts in that order, and each says how much it leaves out.
func Of(s review.Summary) string {
	releases := slices.SortedFunc(slices.Values(s.Releases), func(a, b review.Release) int {
		return cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN))
	})
	serious, routine := risksOf(releases)
	warnings := onceEach(s.Warnings, releases, func(r review.Release) []string { return r.Warnings })
	notChecked := onceEach(nil, releases, allNotChecked)

	text := SummaryMark + "## Charts of " + code(log.Clipped(s.Stack, 100)) + "\n\n" + verdict(s, len(serious), len(warnings), len(notChecked))
	// Workflows look for the line "### Errors".
	text += section("Errors", fitted(append(errorsOf(releases), recheckErrors(releases)...), "more error", 14_000))
	text += section("Risks", fitted(riskItems(serious), "more risk", 14_000))
	text += section("Warnings", fitted(warnings, "more warning", 42_000-len(text)))
	text += section("Recheck", fitted(recheckDiffs(releases), "more Chart", 46_000-len(text)))
	text += section("Charts", table(releases))
	if len(notChecked) > 0 {
		text += "\n" + folded("<b>Not checked</b>: "+log.Plural(len(notChecked), "thing"), fitted(notChecked, "more thing", 4_000))
	}
	if len(routine) > 0 {
		text += "\n" + folded("<b>Routine</b>: "+countOf(routine), fitted(riskItems(routine), "more risk", (LongestSummary-len(text))/3))
	}
	if drawn := picture(releases); drawn != "" && len(drawn) < (LongestSummary-len(text))/2 {
		text += "\n" + folded("<b>Dependencies</b>", drawn)
	}
	return text + diffs(releases, LongestSummary-len(text))
}

func isChanged(r review.Release) bool {
	return r.Action != review.Unchanged && r.Action != review.Skipped || r.Error != ""
}

func outcome(r review.Release) string {
	switch {
	case r.Error != "" && r.Action == review.Uninstall:
		return "uninstall, refused"
	case r.Error != "":
		return "failed"
	case r.Action == review.Keep && r.Counts.String() != "":
		return "repair"
	case r.Action == review.Keep:
		return "no new revision"
	case r.Action == review.Unknown:
		return "not known yet"
	}
	return string(r.Action)
}

// urgency is lower for what a reviewer should see sooner.
func urgency(r review.Release) int {
	switch serious, _ := r.SplitRisks(); {
	case r.Error != "":
		return -1
	case len(serious) > 0:
		return serious[0].Kind.Rank()
	}
	return len(review.RiskKinds)
}

func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "\n### " + title + "\n\n" + body
}

// fitted has the items that fit, each whole, and counts the rest.
func fitted(items []string, noun string, room int) string {
	var text strings.Builder
	left := 0
	for _, item := range items {
		if text.Len()+len(item) > room {
			left++
		} else {
			text.WriteString(item)
		}
	}
	if left > 0 {
		text.WriteString("\nAnd " + log.Plural(left, noun) + ", in the report's JSON.\n")
	}
	return text.String()
}

func nameOf(r review.Release) string { return code(log.Clipped(r.Name, 100)) }

// table has a row for each Chart that changes, and names the others.
func table(releases []review.Release) string {
	var rows, parts []string
	others := map[review.Action][]string{}
	for _, r := range releases {
		if isChanged(r) {
			rows = append(rows, row(r))
		} else {
			others[r.Action] = append(others[r.Action], r.Name)
		}
	}
	if len(rows) > 0 {
		parts = append(parts, "| Chart | Action | Version | Objects | Risks |\n|---|---|---|---|---|\n"+fitted(rows, "more Chart", 6_000))
	}
	if names := others[review.Unchanged]; len(names) > 0 {
		parts = append(parts, "Unchanged: "+someNames(names)+"\n")
	}
	if names := others[review.Skipped]; len(names) > 0 {
		parts = append(parts, "Not targeted: "+someNames(names)+"\n")
	}
	return strings.Join(parts, "\n")
}

// someNames lists as many as fit in a few lines, and counts the rest.
func someNames(names []string) string {
	const room = 600
	shown := make([]string, len(names))
	count := 0
	size := 0
	for i, name := range names {
		shown[i] = code(log.Clipped(name, 100))
		if size += len(shown[i]); size <= room || i == 0 {
			count++
		}
	}
	return log.Some(shown, count)
}

func row(r review.Release) string {
	version := ""
	if r.Version != "" {
		version = code(log.Clipped(r.Version, 60))
		if r.PreviousVersion != "" && r.PreviousVersion != r.Version {
			version = code(log.Clipped(r.PreviousVersion, 60)) + " → " + version
		}
	}
	commits := r.CommitLines()
	for _, line := range commits[:min(len(commits), 3)] {
		version += " " + code(log.Clipped(line, 80))
	}
	var kinds []string
	serious, _ := r.SplitRisks()
	for _, risk := range serious {
		kinds = append(kinds, string(risk.Kind))
	}
	return fmt.Sprintf("| %s | **%s** | %s | %s | %s |\n", nameOf(r), outcome(r), version, r.Counts, strings.Join(slices.Compact(kinds), ", "))
}

func errorsOf(releases []review.Release) (all []string) {
	for _, r := range releases {
		if r.Error != "" {
			all = append(all, nameOf(r)+"\n\n"+fenced("text", []string{withoutMiddle(r.Error, 6_000)})+"\n")
		}
	}
	return all
}

// withoutMiddle keeps the end of a long error, where its remedy is.
func withoutMiddle(text string, room int) string {
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room/2]+"\n... (the report's JSON has all of it) ...\n"+text[len(text)-room/2:], "")
}

// chartRisk is a risk with the name of its Chart, as Markdown.
type chartRisk struct {
	review.Risk
	chart string
}

// risksOf lists those of all releases, the gravest first.
func risksOf(releases []review.Release) (serious, routine []chartRisk) {
	var all []chartRisk
	for _, r := range releases {
		for _, risk := range r.Risks {
			all = append(all, chartRisk{risk, nameOf(r)})
		}
	}
	slices.SortStableFunc(all, func(a, b chartRisk) int { return cmp.Compare(a.Kind.Rank(), b.Kind.Rank()) })
	for _, risk := range all {
		if risk.Routine {
			routine = append(routine, risk)
		} else {
			serious = append(serious, risk)
		}
	}
	return serious, routine
}

func riskItems(risks []chartRisk) (items []string) {
	for _, risk := range risks {
		items = append(items, fmt.Sprintf("- **%s** in %s: %s\n", risk.Kind, risk.chart, codeLines(withoutMiddle(risk.Message, 3_000))))
	}
	return items
}

func countOf(risks []chartRisk) string {
	plain := make([]review.Risk, len(risks))
	for i, risk := range risks {
		plain[i] = risk.Risk
	}
	return review.CountRisks(plain)
}

// onceEach gives an item to each text about the run, and to each that releases have, after the names of those that do.
func onceEach(ofRun []string, releases []review.Release, textsOf func(review.Release) []string) (items []string) {
	for _, text := range ofRun {
		items = append(items, "- "+codeLines(text)+"\n")
	}
	var texts []string
	charts := map[string][]string{}
	for _, r := range releases {
		for _, text := range textsOf(r) {
			if charts[text] == nil {
				texts = append(texts, text)
			}
			charts[text] = append(charts[text], r.Name)
		}
	}
	for _, text := range texts {
		items = append(items, "- "+someNames(slices.Compact(charts[text]))+": "+codeLines(text)+"\n")
	}
	return items
}

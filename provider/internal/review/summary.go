package review

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// SummaryMark starts a summary, so that a bot can find its earlier comment.
const SummaryMark = "<!-- helmchain summary -->\n"

// LongestSummary leaves a workflow room to add to it within GitHub's 65,536 characters for a comment.
const LongestSummary = 60_000

// SummaryFormat is to a Summary what Format is to a Release.
const SummaryFormat = "helmchain.summary/1"

// Summary is a preview of a whole stack. Its JSON has what no Release has.
type Summary struct {
	Format   string    `json:"format"`
	Run      string    `json:"run"`
	Stack    string    `json:"stack"`
	Releases []Release `json:"-"`
	// Warnings are those that no Release has.
	Warnings []string `json:"warnings"`
	// Missing names the Charts of the program of which there is no Release.
	Missing []string `json:"missing"`
	// Unfinished is for the summary that stands until the preview ends.
	Unfinished bool `json:"unfinished"`
}

// Complete returns the summary with its format, and with an empty list for each that is missing.
func (s Summary) Complete() Summary {
	s.Format = SummaryFormat
	s.Warnings = orEmpty(s.Warnings)
	s.Missing = orEmpty(s.Missing)
	return s
}

func (r Release) isChanged() bool {
	return r.Action != Unchanged && r.Action != Skipped || r.Error != ""
}

func (r Release) outcome() string {
	switch {
	case r.Error != "" && r.Action == Uninstall:
		return "uninstall, refused"
	case r.Error != "":
		return "failed"
	case r.Action == Keep && r.Counts.String() != "":
		return "repair"
	case r.Action == Keep:
		return "no new revision"
	case r.Action == Unknown:
		return "not known yet"
	}
	return string(r.Action)
}

// urgency is lower for what a reviewer should see sooner.
func (r Release) urgency() int {
	switch {
	case r.Error != "":
		return -1
	case len(r.Risks) > 0:
		return slices.Index(riskOrder, r.Risks[0].Kind)
	case r.isChanged():
		return len(riskOrder)
	}
	return len(riskOrder) + 1
}

// Markdown writes the summary for a pull request's comment. Where room runs out, it says how much it leaves out.
func (s Summary) Markdown() string {
	releases := slices.SortedFunc(slices.Values(s.Releases), func(a, b Release) int {
		return cmp.Or(cmp.Compare(a.urgency(), b.urgency()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN))
	})
	text := SummaryMark + s.opening()
	text += section("", "| Chart | Action | Version | Objects | Risks |\n|---|---|---|---|---|\n", rows(releases), "more Chart", 9_000)
	text += section("Errors", "", errorsOf(releases), "more error", 10_000)
	text += section("Needs a second look", "", risksOf(releases), "more risk", 16_000)
	text += section("Warnings", "", s.warnings(releases), "more warning", 6_000)
	if drawn := picture(releases); drawn != "" && len(drawn) < 10_000 {
		text += "\n### The chain\n\n" + drawn
	}
	return text + diffs(releases, LongestSummary-len(text))
}

func (s Summary) opening() string {
	changed := 0
	failed := 0
	refused := 0
	skipped := 0
	for _, r := range s.Releases {
		switch {
		case r.Error != "" && r.Action == Uninstall:
			refused++
		case r.Error != "":
			failed++
		case r.isChanged():
			changed++
		case r.Action == Skipped:
			skipped++
		}
	}
	text := "## Charts of " + code(shorten(s.Stack, 100)) + "\n\n"
	if s.Unfinished {
		return text + "**The preview did not finish.** See its log.\n"
	}
	if failed > 0 {
		text += "**The preview failed** at " + plural(failed, "resource") + ". It stops at the first failure, so others may be missing here. "
	}
	if refused > 0 {
		text += "**The removal of " + plural(refused, "Chart") + " will be refused.** "
	}
	text += fmt.Sprintf("%d to change, %d unchanged", changed, len(s.Releases)-changed-failed-refused-skipped)
	if skipped > 0 {
		text += fmt.Sprintf(", %d not targeted", skipped)
	}
	text += ".\n"
	if len(s.Missing) > 0 {
		text += "\nNot reported, since their provider has another `reportDir` or none, or the preview stopped: " +
			code(shorten(strings.Join(s.Missing, ", "), 300)) + "\n"
	}
	return text
}

// section has as many items as fit, and counts the rest.
func section(title, start string, items []string, noun string, room int) string {
	if len(items) == 0 {
		return ""
	}
	text := "\n" + start
	if title != "" {
		text = "\n### " + title + "\n" + text
	}
	for i, item := range items {
		if len(text)+len(item) > room {
			return text + "\nAnd " + plural(len(items)-i, noun) + ", in the report's JSON.\n"
		}
		text += item
	}
	return text
}

func rows(releases []Release) (all []string) {
	for _, r := range releases {
		version := ""
		action := r.outcome()
		if r.Version != "" {
			version = code(shorten(r.Version, 60))
		}
		if r.PreviousVersion != "" && r.Version != "" && r.PreviousVersion != r.Version {
			version = code(shorten(r.PreviousVersion, 60)) + " → " + version
		}
		if r.isChanged() {
			action = "**" + action + "**"
		}
		var kinds []string
		for _, risk := range r.Risks {
			kinds = append(kinds, string(risk.Kind))
		}
		all = append(all, fmt.Sprintf("| %s | %s | %s | %s | %s |\n", code(shorten(r.Name, 100)), action, version, r.Counts, strings.Join(slices.Compact(kinds), ", ")))
	}
	return all
}

func errorsOf(releases []Release) (all []string) {
	for _, r := range releases {
		if r.Error != "" {
			all = append(all, code(shorten(r.Name, 100))+"\n\n"+fenced("text", []string{shorten(r.Error, 3_000)})+"\n")
		}
	}
	return all
}

// risksOf lists those of all releases, the gravest first.
func risksOf(releases []Release) (all []string) {
	for _, kind := range riskOrder {
		for _, r := range releases {
			for _, risk := range r.Risks {
				if risk.Kind == kind {
					all = append(all, fmt.Sprintf("- **%s** in %s: %s\n", kind, code(shorten(r.Name, 100)), code(shorten(risk.Message, 500))))
				}
			}
		}
	}
	return all
}

func (s Summary) warnings(releases []Release) (all []string) {
	for _, warning := range s.Warnings {
		all = append(all, "- "+code(warning)+"\n")
	}
	for _, r := range releases {
		for _, warning := range r.Warnings {
			all = append(all, "- "+code(shorten(r.Name, 100))+": "+code(warning)+"\n")
		}
	}
	return all
}

// diffs folds each changed release's. Each has an equal share of the room that shorter ones leave.
func diffs(releases []Release, room int) string {
	const heading, reserve, least = "\n### Changes\n\n", 200, 1_000
	releases = slices.DeleteFunc(slices.Clone(releases), func(r Release) bool { return len(r.Reasons)+len(r.Diff)+len(r.NotChecked) == 0 })
	if len(releases) == 0 {
		return ""
	}
	room -= len(heading) + reserve
	shown := releases[:min(len(releases), max(room, 0)/least)]
	texts := make([]string, len(shown))
	order := make([]int, len(shown))
	for i, r := range shown {
		texts[i] = r.folded(LongestSummary)
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	for turn, i := range order {
		if share := room / (len(order) - turn); len(texts[i]) > share {
			texts[i] = shown[i].folded(share)
		}
		room -= len(texts[i])
	}
	text := heading + strings.Join(texts, "")
	if left := len(releases) - len(shown); left > 0 {
		text += "And " + plural(left, "more Chart") + ", in the report's JSON.\n"
	}
	return text
}

// folded is a release's diff in at most room bytes.
func (r Release) folded(room int) string {
	var lines []string
	if len(r.Reasons) > 0 {
		lines = strings.Split(Because(r.Reasons), "\n")
	}
	for _, line := range r.Diff {
		lines = append(lines, highlighted(line))
	}
	if len(r.NotChecked) > 0 {
		lines = append(lines, strings.Split(NotChecked(r.NotChecked), "\n")...)
	}
	title := htmlCode(shorten(r.Name, 60)) + ": " + cmp.Or(r.Counts.String(), r.outcome())
	fold := func(count int) string {
		return "<details><summary>" + title + "</summary>\n\n" + fenced("diff", capped(lines, count)) + "\n</details>\n\n"
	}
	return fold(sort.Search(len(lines), func(count int) bool { return len(fold(count+1)) > room }))
}

// highlighted moves a line's sign to the first column, where GitHub looks for it.
func highlighted(line string) string {
	rest := strings.TrimLeft(line, " ")
	switch sign, text, _ := strings.Cut(rest, " "); sign {
	case "+", "-":
		return sign + " " + line[:len(line)-len(rest)] + text
	case "~":
		return "! " + text
	}
	return line
}

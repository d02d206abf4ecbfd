package markdown

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// diffs folds each changed release's. Each has an equal share of the room that shorter ones leave.
func diffs(releases []review.Release, room int) string {
	const heading, reserve, least = "\n### Changes\n\n", 200, 1_000
	releases = slices.DeleteFunc(slices.Clone(releases), func(r review.Release) bool { return len(r.Reasons)+len(r.Diff) == 0 })
	if len(releases) == 0 {
		return ""
	}
	room -= len(heading) + reserve
	shown := releases[:min(len(releases), max(room, 0)/least)]
	texts := make([]string, len(shown))
	order := make([]int, len(shown))
	for i, r := range shown {
		texts[i] = foldedDiff(r, LongestSummary)
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	for turn, i := range order {
		if share := room / (len(order) - turn); len(texts[i]) > share {
			texts[i] = foldedDiff(shown[i], share)
		}
		room -= len(texts[i])
	}
	text := heading + strings.Join(texts, "")
	if left := len(releases) - len(shown); left > 0 {
		text += "And " + log.Plural(left, "more Chart") + ", in the report's JSON.\n"
	}
	return text
}

// foldedDiff is a release's diff in at most room bytes.
func foldedDiff(r review.Release, room int) string {
	var lines []string
	if len(r.Reasons) > 0 {
		lines = strings.Split(review.Because(r.Reasons), "\n")
	}
	lines = append(lines, r.RoutineLines()...)
	for _, line := range r.Diff {
		lines = append(lines, highlighted(line))
	}
	title := htmlCode(log.Clipped(r.Name, 60)) + ": " + cmp.Or(r.Counts.String(), outcome(r))
	fold := func(count int) string {
		return folded(title, fenced("diff", log.Capped(lines, count))) + "\n"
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

package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// recheckErrors stand among the summary's errors, since they fail the preview too.
func recheckErrors(releases []review.Release) (all []string) {
	for _, r := range releases {
		if r.Recheck != nil && r.Recheck.Error != "" {
			all = append(all, nameOf(r)+"\n\n"+fenced("text", []string{withoutMiddle(r.Recheck.Failure(), 3_000)})+"\n")
		}
	}
	return all
}

// allNotChecked is what the preview of a release and its recheck had to take on trust.
func allNotChecked(r review.Release) []string {
	if r.Recheck == nil {
		return r.NotChecked
	}
	return slices.Concat(r.NotChecked, r.Recheck.NotChecked)
}

// recheckTally counts the Charts that were rechecked.
type recheckTally struct {
	titles             []string
	all, fail, differs int
}

func tallyOfRechecks(releases []review.Release) (t recheckTally) {
	for _, r := range releases {
		if r.Recheck == nil {
			continue
		}
		t.all++
		if r.Recheck.Error != "" {
			t.fail++
		}
		if len(r.Recheck.Steps) > 0 {
			t.differs++
		}
		if !slices.Contains(t.titles, r.Recheck.Title()) {
			t.titles = append(t.titles, r.Recheck.Title())
		}
	}
	return t
}

func (t recheckTally) String() string {
	return fmt.Sprintf("The %s covers %s.", strings.Join(t.titles, " and the "), log.Plural(t.all, "Chart"))
}

// recheckDiffs folds the differences that each recheck has found.
func recheckDiffs(releases []review.Release) (all []string) {
	const mostLines = 40
	for _, r := range releases {
		if r.Recheck == nil || len(r.Recheck.Diff) == 0 {
			continue
		}
		var lines []string
		for _, line := range log.Capped(r.Recheck.Diff, mostLines) {
			lines = append(lines, highlighted(line))
		}
		all = append(all, folded(htmlCode(log.Clipped(r.Name, 60))+": "+r.Recheck.Outcome(), fenced("diff", lines))+"\n")
	}
	return all
}

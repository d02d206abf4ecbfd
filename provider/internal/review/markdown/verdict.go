package markdown

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// verdict is what a reviewer reads first: whether anything needs a look, and how much changes.
func verdict(s review.Summary, risks, warnings, notChecked int) string {
	if s.Unfinished {
		return "❌ **The preview did not finish.** See its log.\n"
	}
	t := tallyOf(s.Releases)
	var sentences, toRead []string
	if t.failed > 0 {
		sentences = append(sentences, "**The preview failed** at "+log.Plural(t.failed, "resource")+". It stops at the first failure, so others may be missing here.")
	}
	if t.refused > 0 {
		sentences = append(sentences, "**The removal of "+log.Plural(t.refused, "Chart")+" will be refused.**")
	}
	rechecks := tallyOfRechecks(s.Releases)
	if rechecks.fail > 0 {
		sentences = append(sentences, "**The next deploy of "+log.Plural(rechecks.fail, "Chart")+" would fail.**")
	}
	if risks > 0 {
		toRead = append(toRead, log.Plural(risks, "risk"))
	}
	if warnings > 0 {
		toRead = append(toRead, log.Plural(warnings, "warning"))
	}
	if rechecks.differs > 0 {
		toRead = append(toRead, log.Plural(rechecks.differs, "different render"))
	}
	sign := "⚠️"
	switch {
	case len(sentences) > 0:
		sign = "❌"
	case len(toRead) > 0:
		sentences = []string{"**" + strings.Join(toRead, " and ") + " to review.**"}
	case len(s.Missing) > 0 || t.unknown > 0:
		sentences = []string{"**Some Charts could not be previewed.**"}
	default:
		sign = "✅"
		sentences = []string{"**Nothing needs a second look.**"}
	}
	sentences = append(sentences, t.String()+".")
	if rechecks.all > 0 {
		sentences = append(sentences, rechecks.String())
	}
	if notChecked > 0 {
		sentences = append(sentences, log.Plural(notChecked, "thing")+" could not be checked.")
	}
	text := sign + " " + strings.Join(sentences, " ") + "\n"
	if len(s.Missing) > 0 {
		text += "\nNot reported, since their provider has another `reportDir` or none, or the preview stopped: " + someNames(s.Missing) + "\n"
	}
	return text
}

// tally counts Charts by what becomes of them. Those that are unknown are among the changed.
type tally struct{ failed, refused, changed, unknown, unchanged, skipped int }

func tallyOf(releases []review.Release) (t tally) {
	for _, r := range releases {
		switch {
		case r.Error != "" && r.Action == review.Uninstall:
			t.refused++
		case r.Error != "":
			t.failed++
		case r.Action == review.Skipped:
			t.skipped++
		case r.Action == review.Unchanged:
			t.unchanged++
		case r.Action == review.Unknown:
			t.unknown++
			t.changed++
		default:
			t.changed++
		}
	}
	return t
}

func (t tally) String() string {
	text := fmt.Sprintf("%s to change, %d unchanged", log.Plural(t.changed, "Chart"), t.unchanged)
	if t.skipped > 0 {
		text += fmt.Sprintf(", %d not targeted", t.skipped)
	}
	return text
}

package lifecycle

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// history builds records from "status inputs operation". A status alone is a revision that Helm made from the one before.
func history(records ...string) release.History {
	var h release.History
	labels := release.Labels{}
	for i, record := range records {
		parts := strings.Fields(record)
		if len(parts) > 1 {
			labels = release.Labels{release.RevisionLabel: strconv.Itoa(i + 1), release.InputsLabel: parts[1], release.OperationLabel: parts[2]}
		}
		h = append(h, release.Head{Revision: i + 1, Status: parts[0], Labels: labels})
	}
	return h
}

func TestTheHistoryDecidesTheCourse(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		history release.History
		want    Course
	}{
		"nothing":                      {nil, Course{Revise, 1, change.Install}},
		"the same inputs":              {history("deployed now install"), Course{Keep, 1, change.Install}},
		"other inputs":                 {history("deployed old install"), Course{Revise, 2, change.Upgrade}},
		"a killed install":             {history("pending-install now install"), Course{Resume, 1, change.Install}},
		"a failed install, changed":    {history("failed old install"), Course{Revise, 2, change.Install}},
		"a failed upgrade":             {history("deployed old install", "failed now upgrade"), Course{Resume, 2, change.Upgrade}},
		"a failed upgrade, reverted":   {history("deployed now install", "failed old upgrade"), Course{Revise, 3, change.Upgrade}},
		"a helm upgrade":               {history("superseded now install", "deployed"), Course{Revise, 3, change.Upgrade}},
		"another tool's stuck install": {history("pending-install"), Course{Revise, 2, change.Install}},
		"a half-done destroy":          {history("uninstalling now install"), Course{Revise, 2, change.Upgrade}},
		"uninstalled, history kept":    {history("superseded old install", "uninstalled now upgrade"), Course{Revise, 3, change.Install}},
	} {
		assert.Equal(t, c.want, choose(c.history, "now"), name)
	}
}

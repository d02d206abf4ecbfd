package release

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func inputs(name string) Inputs { return Inputs{ChartDigest: name} }

// history builds records from "status inputs operation". A status alone is a revision that Helm made from the one before.
func history(records ...string) storage.History {
	var h storage.History
	labels := storage.Labels{}
	for i, record := range records {
		parts := strings.Fields(record)
		if len(parts) > 1 {
			labels = storage.Labels{storage.RevisionLabel: strconv.Itoa(i + 1), storage.InputsLabel: storage.Salted(inputs(parts[1]).Digest()), storage.OperationLabel: parts[2]}
		}
		h = append(h, storage.Head{Revision: i + 1, Status: parts[0], Labels: labels})
	}
	return h
}

func TestTheHistoryDecidesTheCourse(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		history storage.History
		want    Course
	}{
		"nothing":                      {nil, Course{Revise, 1, plan.Install}},
		"the same inputs":              {history("deployed now install"), Course{Keep, 1, plan.Install}},
		"other inputs":                 {history("deployed old install"), Course{Revise, 2, plan.Upgrade}},
		"a killed install":             {history("pending-install now install"), Course{Resume, 1, plan.Install}},
		"a failed install, changed":    {history("failed old install"), Course{Revise, 2, plan.Install}},
		"a failed upgrade":             {history("deployed old install", "failed now upgrade"), Course{Resume, 2, plan.Upgrade}},
		"a failed upgrade, reverted":   {history("deployed now install", "failed old upgrade"), Course{Revise, 3, plan.Upgrade}},
		"a helm upgrade":               {history("superseded now install", "deployed"), Course{Revise, 3, plan.Upgrade}},
		"another tool's stuck install": {history("pending-install"), Course{Revise, 2, plan.Install}},
		"a half-done destroy":          {history("uninstalling now install"), Course{Revise, 2, plan.Upgrade}},
		"uninstalled, history kept":    {history("superseded old install", "uninstalled now upgrade"), Course{Revise, 3, plan.Install}},
	} {
		assert.Equal(t, c.want, chooseCourse(Spec{Inputs: inputs("now")}, c.history), name)
	}
}

func TestUnknownValuesCountAsNewOnes(t *testing.T) {
	t.Parallel()
	s := Spec{Inputs: inputs("now"), Render: draft.Input{Values: draft.Values{UnknownLayer: true}}}
	assert.Equal(t, Course{Revise, 2, plan.Upgrade}, chooseCourse(s, history("deployed now install")))
}

func TestAStateAloneLeadsToTheCourseThatItsRecordsWould(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		state State
		want  Course
	}{
		"deployed":         {State{Operation: plan.Upgrade, Status: Status{Revision: 3, Status: storage.Deployed}}, Course{Keep, 3, plan.Upgrade}},
		"a failed upgrade": {State{Operation: plan.Upgrade, Unsettled: "failed", Status: Status{Revision: 3, Status: storage.Failed}}, Course{Resume, 3, plan.Upgrade}},
		"a failed install": {State{Operation: plan.Install, Unsettled: "failed", Status: Status{Revision: 1, Status: storage.Failed}}, Course{Resume, 1, plan.Install}},
		"another tool's":   {State{Operation: plan.Install, Unsettled: "helm", Status: Status{Revision: 2, Status: storage.Deployed}}, Course{Revise, 3, plan.Upgrade}},
		"imported":         {State{Operation: plan.Install, Imported: true, Status: Status{Revision: 1, Status: storage.Deployed}}, Course{Revise, 2, plan.Upgrade}},
	} {
		assert.Equal(t, c.want, chooseCourse(Spec{}, c.state.history()), name)
	}
}

package review

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Losses returns a warning for each deletion of data, and for each that is spared only for now. cause starts a sentence.
func Losses(cause string, c plan.Change) (warnings []string) {
	for _, step := range c.Steps() {
		switch {
		case step.LosesData() && c.Request.Operation == plan.Uninstall:
			// The cause is all the reason that there is.
			warnings = append(warnings, fmt.Sprintf("data loss: %s %s", cause, step.Loss()))
		case step.LosesData():
			warnings = append(warnings, fmt.Sprintf("data loss: %s %s, since %s", cause, step.Loss(), step.Reason))
		case len(plan.DroppedClaims(step)) > 0:
			warnings = append(warnings, fmt.Sprintf("%s loses the claim template %s: those claims stay, but no new pod mounts their data",
				step.Key(), log.Some(plan.DroppedClaims(step), 5)))
		case step.Action == plan.Keep && step.Warn && step.Live.UnknownContents != nil:
			warnings = append(warnings, fmt.Sprintf("keeping %s, since %s; %s it if it can be seen to be empty", step.Key(), step.Reason, cause))
		case step.Action == plan.Keep && step.Warn && len(step.Live.Contents) > 0:
			warnings = append(warnings, fmt.Sprintf("keeping %s, since %s; %s it if that is gone by then", step.Key(), step.Reason, cause))
		}
	}
	return warnings
}

// DataNotChecked words what could not be found out about the data that a Change deletes, for NotChecked.
func DataNotChecked(c plan.Change) []string {
	unknown := c.WithUnknownData()
	if len(unknown) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("whether data goes with %s: %v", log.Some(object.Keys(plan.Objects(unknown)), 5), unknown[0].UnknownData)}
}

// Left words a step that leaves an object of crds/ alone.
func Left(step plan.Step) string {
	return "= " + step.Key().String() + " (crds/) is left as it is: " + step.Reason
}

// DataRisks returns those of the Change to data.
func (r Review) DataRisks() []Risk { return r.finder().dataRisks() }

func (r riskFinder) dataRisks() (risks []Risk) {
	for _, step := range r.Change.Steps() {
		var message string
		switch {
		case step.LosesData():
			message = step.Loss()
		case len(plan.DroppedClaims(step)) > 0:
			message = step.Key().String() + " no longer mounts the claims " + strings.Join(plan.DroppedClaims(step), ", ")
		default:
			continue
		}
		risks = append(risks, r.risk(DataLoss, message, newEntry(r.Masks, step)))
	}
	return risks
}

func recreation(step plan.Step) string {
	message := step.Key().String() + ", since " + step.Reason
	switch {
	case plan.AddsClaims(step):
		message += "; its claims stay, and its pods are replaced in turn to mount the new ones"
	case step.Orphans:
		message += "; its pods and claims stay"
	}
	if count := len(step.Growth.Steps); count > 0 {
		message += "; " + log.Plural(count, "claim") + " will grow, which no rollback takes back"
	}
	return message
}

func (r riskFinder) recreations(entries []*entry) (risks []Risk) {
	for _, e := range entries {
		if e.hook == nil && e.step.Action == plan.Recreate {
			risks = append(risks, r.risk(Recreated, recreation(e.step), e))
		}
	}
	return risks
}

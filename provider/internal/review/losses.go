package review

import (
	"fmt"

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

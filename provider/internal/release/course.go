package release

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Action is what becomes of a release's newest revision.
type Action int

// The actions.
const (
	// Revise makes a new revision.
	Revise Action = iota
	// Resume finishes the newest revision, which was interrupted or failed.
	Resume
	// Keep leaves the newest revision in place, and repairs drift.
	Keep
)

// Course is how a release is brought to what is wanted.
type Course struct {
	Action    Action
	Revision  int
	Operation plan.Operation
}

// chooseCourse goes by the history alone. The same inputs never make a new revision, and unknown values count as new ones.
func chooseCourse(s Spec, history storage.History) Course {
	latest := history.Alive().Latest()
	sameInputs := !s.Render.Values.HasUnknowns() && latest.Ours() && latest.Labels.HasInputs(s.Inputs.Digest())
	if !sameInputs || latest.Removing() || latest.Status == storage.Superseded {
		return newRevision(history)
	}
	c := Course{Action: Resume, Revision: latest.Revision, Operation: plan.Operation(latest.Labels[storage.OperationLabel])}
	if latest.Status == storage.Deployed {
		c.Action = Keep
	}
	return c
}

// newRevision is an install until one has succeeded, so that the install hooks run.
func newRevision(history storage.History) Course {
	c := Course{Action: Revise, Revision: history.Latest().Revision + 1, Operation: plan.Install}
	if _, deployed := history.LastGood(); deployed {
		c.Operation = plan.Upgrade
	}
	return c
}

// keepCourse leaves the revision of a state in place.
func keepCourse(state *State) Course {
	return Course{Action: Keep, Revision: state.Status.Revision, Operation: state.Operation}
}

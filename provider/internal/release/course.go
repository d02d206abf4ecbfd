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

// course is choose, where unknown values are taken to be new ones.
func (w *Want) course(history storage.History) Course {
	if w.Draft.Values.HasUnknowns() {
		return next(history)
	}
	return choose(history, w.Inputs.Digest())
}

// choose picks a course from the history alone. The same inputs never make a new revision.
func choose(history storage.History, inputs string) Course {
	latest := history.Alive().Latest()
	if !latest.Ours() || !latest.Labels.HasInputs(inputs) || latest.Removing() || latest.Status == storage.Superseded {
		return next(history)
	}
	c := Course{Action: Resume, Revision: latest.Revision, Operation: plan.Operation(latest.Labels[storage.OperationLabel])}
	if latest.Status == storage.Deployed {
		c.Action = Keep
	}
	return c
}

// next is a new revision. It is an install until one has succeeded, so that the install hooks run.
func next(history storage.History) Course {
	c := Course{Action: Revise, Revision: history.Latest().Revision + 1, Operation: plan.Install}
	if _, deployed := history.LastGood(); deployed {
		c.Operation = plan.Upgrade
	}
	return c
}

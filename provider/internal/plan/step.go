package plan

import "github.com/helmchain/pulumi-helmchain/provider/internal/object"

// planner makes steps from decisions, and holds each to the rules that all share: about data, owners and other releases.
type planner struct {
	*index
	// dependents holds the objects that must outlive their owners.
	dependents []object.Object
}

// decision makes the step for an object. It is given one that has the object and what the cluster holds, and no action.
type decision func(Step) Step

func (p *planner) steps(objects []object.Object, decide decision) []Step {
	steps := make([]Step, len(objects))
	for i, o := range objects {
		steps[i] = p.step(o, decide)
	}
	return steps
}

func (p *planner) step(o object.Object, decide decision) Step {
	return p.stepOn(o, p.observed(o.Key()), decide)
}

func (p *planner) stepOn(o object.Object, live Live, decide decision) Step {
	with := func(live Live) Step {
		return p.detaching(decide(Step{Object: o, Declared: o, Live: live, provenRevision: p.provenRevisionOf(o.Key(), live)}))
	}
	step := with(live)
	if rival, ok := p.Rivals[o.Key()]; ok {
		step = p.against(step, rival)
	}
	step = p.guard(step)
	step.decide = func(live Live) Step { return p.guard(with(live)) }
	return step
}

// against returns the step as it must be, given that another release of the same run has designs on its object.
func (p *planner) against(step Step, rival Rival) Step {
	const howToMove = "To move it, add it to the new chart with takeOwnership and run `pulumi up` before you take it out of the old one, " +
		"or make the old Chart depend on the new"
	_, wanted := p.wanted[step.Key()]
	switch {
	case wanted && rival.Deletes:
		return step.refused("release %s deletes it in this update, with its data. %s", rival.Release, howToMove)
	case wanted && !p.Policy.TakeOwnership:
		return step.refused("belongs to release %s too: remove it from one of the charts", rival.Release)
	case step.Action != Delete || rival.Deletes:
		return step
	case rival.Precedes:
		return step.kept("it moves to release %s", rival.Release)
	case step.LosesData():
		return step.refused("release %s wants it, and this release could delete it first. %s", rival.Release, howToMove)
	}
	return step
}

// LeftTo returns a deletion as it must be if another release has asked for the object since the plan was made.
func (s Step) LeftTo(heir object.Release) Step {
	if s.LosesData() {
		return s.kept("release %s wants it", heir)
	}
	return s
}

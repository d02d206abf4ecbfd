package release

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// warnOfAdoptions tells of what the update takes from someone who may still delete it.
func warnOfAdoptions(ctx context.Context, p Prepared) {
	s := p.Spec
	mayExist := s.Prior == nil && !p.Readable
	var what string
	switch taken := takenFromOtherTools(ctx, p); {
	case p.Adopts:
		what = "the existing release " + s.Release.String()
	case len(taken) > 0:
		what = log.Some(taken, 3)
	case s.Policy.TakeOwnership && mayExist:
		what = "release " + s.Release.String() + " if it exists"
	default:
		return
	}
	// Its field manager stays on the objects after a move, so it says nothing of a release that is ours by now.
	if !p.History.Latest().Ours() && slices.ContainsFunc(p.Change.Writes, isWrittenByPulumi) {
		log.Warn(ctx, "this update adopts %s from pulumi-kubernetes, which will still delete it when the old resource leaves the program. "+
			"Go on only if the preview says delete[retain] for that resource. If not, put it back with retainOnDelete, and run `pulumi up` first", what)
		return
	}
	// An import into pulumi-kubernetes leaves no trace on the objects.
	log.Warn(ctx, "this update adopts %s, which its present tool can still delete. Take it out of your Helm scripts or helmfile, "+
		"or if pulumi-kubernetes has it, first set retainOnDelete there and run `pulumi up`", what)
}

func isWrittenByPulumi(step plan.Step) bool {
	return step.Live.Object != nil && managed.WrittenByPulumi(step.Live.Object)
}

// warnOfDroppedValues names the values that an adopted release has and the program lacks, if any object changes. The diff
// of a Secret shows no more than that it changes.
func warnOfDroppedValues(ctx context.Context, p Prepared) {
	given := p.Spec.Render.Values
	deployed := p.LastGood()
	isComparable := p.Adopts && deployed != nil && !given.UnknownLayer
	if !isComparable || !slices.ContainsFunc(p.Change.Writes, plan.Step.Writes) {
		return
	}
	merged, err := given.MergedWith("unknown")
	defaults := p.Spec.Render.Chart.Root.Values
	dropped := values.Dropped(deployed.Helm.Config, merged, defaults)
	if given.Public != nil {
		// What a secret map lacks is as secret as what it has.
		dropped = values.Public(dropped, append(slices.Clone(given.Public), defaults)...)
	}
	if err == nil && len(dropped) > 0 {
		log.Warn(ctx, "the adopted release has values that the program doesn't give, so the chart's defaults replace them: %s. "+
			"`helm get values %s --namespace %s` shows them", log.Some(dropped, 10), p.Spec.Release.Name, p.Spec.Release.Namespace)
	}
}

// takenFromOtherTools leaves out the adoptions from another Chart of the stack, which deletes only what is still its own.
func takenFromOtherTools(ctx context.Context, p Prepared) []object.Key {
	var taken []object.Key
	inStack := map[object.Release]bool{}
	for _, step := range p.Change.Adoptions() {
		owner, owned := object.OwnerOf(step.Live.Object)
		if _, asked := inStack[owner]; owned && !asked {
			records := p.Storage
			records.Release = owner
			// Records that can't be read may be anyone's.
			history, _ := records.History(ctx)
			instance := history.Marks()[storage.InstanceLabel]
			inStack[owner] = history.Latest().Ours() && instance != "" && p.Spec.StackInstances[instance]
		}
		if !owned || !inStack[owner] {
			taken = append(taken, step.Key())
		}
	}
	return taken
}

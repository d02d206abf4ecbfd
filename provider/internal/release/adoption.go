package release

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// warnOfAdoptions tells of what the update takes from someone who may still delete it.
func (t *Task) warnOfAdoptions(ctx context.Context, p *Proposal) {
	var what string
	switch taken := t.takenFromOtherTools(ctx, p.Change); {
	case p.Adopts:
		what = "the existing release " + t.Release.String()
	case len(taken) > 0:
		what = log.Some(taken, 3)
	case t.Policy.TakeOwnership && !p.readable && t.Prior == nil:
		what = "release " + t.Release.String() + " if it exists"
	default:
		return
	}
	log.Warn(ctx, "this update adopts %s. If pulumi-kubernetes manages it today, first set retainOnDelete on that resource and run `pulumi up`: "+
		"pulumi-kubernetes uninstalls when its resource leaves the program, whoever owns the release by then.", what)
}

// takenFromOtherTools leaves out the adoptions from another Chart of the stack, which deletes only what is still its own.
func (t *Task) takenFromOtherTools(ctx context.Context, c plan.Change) (taken []object.Key) {
	ours := map[object.Release]bool{}
	for _, step := range c.Adoptions() {
		owner, owned := object.OwnerOf(step.Live.Object)
		if _, asked := ours[owner]; owned && !asked {
			records := t.Records()
			records.Release = owner
			// Records that can't be read may be anyone's.
			history, _ := records.History(ctx)
			ours[owner] = history.Latest().Ours() && t.InStack(ctx, history.Marks()[storage.InstanceLabel])
		}
		if !owned || !ours[owner] {
			taken = append(taken, step.Key())
		}
	}
	return taken
}

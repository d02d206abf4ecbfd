package plan

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Detachment takes owner references off an object that is to stay, so that the garbage collector leaves it.
type Detachment struct {
	object.Object
	Owners []metav1.OwnerReference
}

func (d Detachment) String() string {
	return fmt.Sprintf("%s stays, and is no longer owned by %s %s", d.Key(), d.Owners[0].Kind, d.Owners[0].Name)
}

// Remaining returns those of an object's present references that it keeps.
func (d Detachment) Remaining(now []metav1.OwnerReference) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(now), func(reference metav1.OwnerReference) bool {
		return slices.ContainsFunc(d.Owners, func(owner metav1.OwnerReference) bool { return owner.UID == reference.UID })
	})
}

// Detachments returns those of some steps.
func Detachments(steps []Step) (all []Detachment) {
	for _, step := range steps {
		all = append(all, step.Detaches...)
	}
	return all
}

// Dependents returns the objects that have owners, and that are to stay whatever becomes of those.
func (r Request) Dependents() (dependents []object.Object) {
	isOwned := func(o object.Object) bool {
		return r.Live[o.Key()].present() && len(r.Live[o.Key()].Object.GetOwnerReferences()) > 0
	}
	for _, revision := range r.InEffect {
		for _, o := range revision.Objects {
			if isOwned(o) && (object.Kept(o) || object.Kept(r.Live[o.Key()].Object)) {
				dependents = append(dependents, o)
			}
		}
	}
	for _, o := range slices.Concat(r.Folder.Objects, r.Target.Objects) {
		if isOwned(o) {
			dependents = append(dependents, o)
		}
	}
	return object.Unique(dependents)
}

// detaching adds to a step the owner references that must go before it is carried out. Data that is detached still counts
// as lost, since a controller may own it again in the moment before the deletion.
func (p *planner) detaching(step Step) Step {
	if step.Adopts {
		step.Detaches = p.detach(step.Declared, step.Live.Object, p.mayGoUnasked)
	}
	deletes := step.Action == Delete || step.Action == Recreate && !step.Orphans
	if !deletes || !step.Live.exists() {
		return step
	}
	goes := func(uid types.UID) bool {
		return uid == step.Live.Object.GetUID() || slices.ContainsFunc(step.Live.Contents, func(c Content) bool { return c.Object.GetUID() == uid })
	}
	for _, dependent := range p.dependents {
		if dependent.Key() != step.Key() {
			step.Detaches = append(step.Detaches, p.detach(dependent, p.Live[dependent.Key()].Object, goes)...)
		}
	}
	return step
}

// detach picks an object's references that lead to an owner which goes. It returns at most one Detachment.
func (p *planner) detach(o object.Object, live metav1.Object, goes func(types.UID) bool) []Detachment {
	owners := slices.DeleteFunc(slices.Clone(live.GetOwnerReferences()), func(reference metav1.OwnerReference) bool {
		return !p.leadsTo(reference.UID, goes, map[types.UID]bool{})
	})
	if len(owners) == 0 {
		return nil
	}
	return []Detachment{{Object: o, Owners: owners}}
}

// leadsTo reports an owner that goes, or that goes with one of its own. One that is itself to stay is detached instead.
func (p *planner) leadsTo(uid types.UID, goes func(types.UID) bool, seen map[types.UID]bool) bool {
	if goes(uid) {
		return true
	}
	stays := slices.ContainsFunc(p.dependents, func(o object.Object) bool { return p.Live[o.Key()].Object.GetUID() == uid })
	if stays || seen[uid] || p.Owners[uid] == nil {
		return false
	}
	seen[uid] = true
	return slices.ContainsFunc(p.Owners[uid].GetOwnerReferences(), func(next metav1.OwnerReference) bool { return p.leadsTo(next.UID, goes, seen) })
}

// mayGoUnasked reports an owner whose deletion this release can't get ahead of: one that is on its way out, or one that
// another resource of the same update may delete.
func (p *planner) mayGoUnasked(uid types.UID) bool {
	owner, read := p.Owners[uid]
	if owner == nil {
		return read
	}
	_, foreign := p.otherOwner(owner)
	return foreign || owner.GetDeletionTimestamp() != nil || !p.owns(owner) && managed.WrittenByPulumi(owner)
}

package plan

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// removals decides about objects that leave the release. CRDs and Namespaces come last, when it is known what else goes.
func (p *planner) removals(objects []object.Object) []Step {
	steps := p.steps(slices.DeleteFunc(slices.Clone(objects), func(o object.Object) bool { return IsContainer(o.Kind()) }), p.remove)
	steps = append(steps, p.strayRemovals(steps)...)
	p.noteGoing(steps)
	for _, o := range objects {
		if IsContainer(o.Kind()) {
			steps = append(steps, p.containerStep(o, p.remove))
		}
	}
	return steps
}

func (p *planner) noteGoing(steps []Step) {
	for _, step := range steps {
		// A refused deletion counts, so that the refusal names all that is at stake.
		if step.Action != Delete && step.Action != Refuse {
			continue
		}
		p.going[step.Key()] = step.Live
		for _, dependent := range step.Live.Dependents {
			p.going[dependent.Key] = Live{Object: dependent.Object}
		}
	}
}

// containerStep decides about a CRD or a Namespace by what it will hold once the earlier steps are done.
func (p *planner) containerStep(o object.Object, decide decision) Step {
	live := p.observed(o.Key())
	live.Contents = slices.DeleteFunc(slices.Clone(live.Contents), func(content Content) bool {
		_, goes := p.going[content.Key]
		return goes || p.isCollected(content)
	})
	return p.stepOn(o, live, decide)
}

// isCollected reports an object that the garbage collector will delete, since all its owners go.
func (p *planner) isCollected(content Content) bool {
	owners := content.Object.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		for _, live := range p.going {
			if live.Object.GetUID() == owner.UID {
				return false
			}
		}
		return true
	})
}

// remove decides about an object of a manifest that leaves the release.
func (p *planner) remove(step Step) Step {
	if step.Live.isHidden() && !p.wasDeployed(step.Key()) {
		return step.kept("these credentials can't read it, and the revision that has it failed").warning()
	}
	if !step.Live.exists() {
		return step
	}
	live := step.Live.Object
	if owner, foreign := p.otherOwner(live); foreign {
		return step.kept("it now belongs to release %s", owner)
	}
	marked := p.owns(live) || MadeByHook(p.Release, live) || live.GetAnnotations()[object.InstalledBy] == p.Release.String()
	if !marked && !p.holds(step.Key(), live) {
		return step.kept("this release didn't make it").warning()
	}
	// An object that was replaced keeps most of its field managers, and one that was made again has only its maker.
	if !marked && MayHoldData(step.Declared) && !managed.WrittenByHelm(live) {
		return step.kept("someone has made it again, and it may hold their data").warning()
	}
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil && !marked {
		return step.kept("it now belongs to %s %s", controller.Kind, controller.Name).warning()
	}
	if p.existedBefore(step.Declared) || p.predatesAttempt(step) {
		step.Annotations = p.formerOwner(step.Key())
		return step.kept("it was there before the attempt that failed")
	}
	if hook, ok := p.targetHook(step.Key()); ok && MayHoldData(step.Declared) {
		return step.kept("it is now a %s hook", strings.Join(hook.Events, ","))
	}
	if step.Key() == p.Release.NamespaceKey() && p.Operation != Uninstall {
		return step.kept("it holds the release's records")
	}
	if p.Operation == Uninstall {
		return p.delete(step, "the release is uninstalled")
	}
	return p.delete(step, "the chart no longer has it")
}

func (p *planner) targetHook(key object.Key) (object.Hook, bool) {
	i := slices.IndexFunc(p.Target.Hooks, func(hook object.Hook) bool { return hook.Key() == key && !hook.IsTest() })
	if i < 0 {
		return object.Hook{}, false
	}
	return p.Target.Hooks[i], true
}

// existedBefore reports an object that only failed revisions have, and that giving those up must leave in place.
func (p *planner) existedBefore(o object.Object) (existed bool) {
	for i, revision := range p.InEffect {
		if _, has := p.manifests[i][o.Key()]; !has {
			continue
		}
		if revision.Deployed && !p.Undo {
			return false
		}
		existed = existed || revision.Existed[o.Key()]
	}
	// Someone who destroys a release means all of it but the data that it never made.
	return existed && (p.Operation != Uninstall || p.Undo || MayHoldData(o))
}

// predatesAttempt reports, in an undoing, what has had time to gather data, or to become the key to some.
func (p *planner) predatesAttempt(step Step) bool {
	if !p.Undo || !MayHoldData(step.Declared) && step.Kind() != object.Secret {
		return false
	}
	inEarlierAttempt := slices.ContainsFunc(p.manifests[:len(p.manifests)-1], func(manifest map[object.Key]object.Object) bool {
		return manifest[step.Key()].Unstructured != nil
	})
	return inEarlierAttempt || p.Found[step.Key()].present()
}

// formerOwner returns the annotations that give an adopted object back to the release that it was taken from.
func (p *planner) formerOwner(key object.Key) map[string]string {
	if found := p.Found[key]; found.present() {
		if owner, foreign := p.otherOwner(found.Object); foreign {
			return owner.Stamp(key.Stub()).GetAnnotations()
		}
	}
	return nil
}

// delete is the one way to a step that deletes. It is for an object that is the release's own, and that is meant to go.
func (p *planner) delete(step Step, why string) Step {
	contents := p.contents(step)
	if !step.Live.terminating() {
		if kept, keeps := p.keep(step, contents); keeps {
			if IsContainer(step.Kind()) {
				kept.Annotations = map[string]string{object.Adoptable: "true"}
			}
			return kept
		}
	}
	step.Contents = contents
	return p.deleting(step.with(Delete, "%s", why))
}

// keep holds the reasons for which an object of the release's own stays.
func (p *planner) keep(step Step, contents []object.Key) (Step, bool) {
	isCRD := step.Kind() == object.CRD
	switch {
	case step.isKept():
		return step.kept("its helm.sh/resource-policy is keep"), true
	case isCRD && p.Policy.CRDs.Delete == Never:
		return step.kept("crdPolicy.delete is never"), true
	case isCRD && p.Policy.CRDs.Delete == Always && !p.Undo:
		return step, false
	case step.Live.UnknownContents != nil:
		return step.kept("what it holds can't be listed: %v", step.Live.UnknownContents).warning(), true
	case len(contents) > 0:
		return step.kept("deleting it would also delete %s", log.Some(contents, 3)).warning(), true
	}
	return step, false
}

// contents returns what someone would miss if a CRD or a Namespace were deleted.
func (p *planner) contents(step Step) []object.Key {
	var keys []object.Key
	for _, content := range step.Live.Contents {
		leaving := content.Object.GetDeletionTimestamp() != nil && p.Policy.CRDs.Delete == Always
		if step.Kind() == object.CRD && !leaving || step.Kind() == object.Namespace && !p.isExpendable(content) {
			keys = append(keys, content.Key)
		}
	}
	slices.SortFunc(keys, object.Compare)
	return keys
}

// isExpendable reports what Kubernetes or the platform puts in every namespace, and the release's own records and hooks.
func (p *planner) isExpendable(content Content) bool {
	record := content.Namespace == p.Release.Namespace && strings.HasPrefix(content.Name, fmt.Sprintf("sh.helm.release.v1.%s.v", p.Release.Name)) &&
		content.Object.GetLabels()["name"] == p.Release.Name
	hook := MadeByHook(p.Release, content.Object) && !object.Kept(content.Object) && !MayHoldData(content.Stub())
	standard := content.GroupKind == object.ServiceAccount && content.Name == "default" ||
		content.GroupKind == object.ConfigMap && content.Name == "kube-root-ca.crt"
	return record || hook || standard || content.Everywhere
}

// removeLeftover decides about an object that a hook has left behind.
func (p *planner) removeLeftover(step Step) Step {
	if step.Live.isHidden() {
		return step.kept("these credentials can't read it, and its hook may never have run")
	}
	if !step.Live.exists() {
		return step
	}
	live, runs := step.Live.Object, object.Hook{Object: step.Declared}.Runs()
	if !MadeByHook(p.Release, live) && !p.owns(live) && (!runs || !MadeByHelmHook(live)) {
		return step
	}
	if p.predatesAttempt(step) {
		return step.kept("it was there before the attempt that failed")
	}
	return p.delete(step, "a hook left it")
}

// allHooks returns each hook that may have an object in the cluster, once.
func (p *planner) allHooks() []object.Hook {
	hooks := slices.Concat(p.Leftovers, p.Target.Hooks)
	for _, revision := range slices.Backward(p.InEffect) {
		hooks = append(hooks, revision.Hooks...)
	}
	seen := map[object.Key]bool{}
	return slices.DeleteFunc(hooks, func(hook object.Hook) bool {
		defer func() { seen[hook.Key()] = true }()
		return seen[hook.Key()]
	})
}

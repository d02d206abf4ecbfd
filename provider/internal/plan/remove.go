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

// remover decides about the objects that leave a release.
type remover struct {
	*planner
	// going holds what the Change deletes, and so what a CRD or a Namespace will no longer hold at its turn.
	going map[object.Key]Live
}

// removals decides about objects that leave the release. CRDs and Namespaces come last, when it is known what else goes.
func (r remover) removals(objects []object.Object) []Step {
	steps := r.steps(slices.DeleteFunc(slices.Clone(objects), func(o object.Object) bool { return IsContainer(o.Kind()) }), r.remove)
	steps = append(steps, r.orphanRemovals(steps)...)
	r.noteGoing(steps)
	for _, o := range objects {
		if IsContainer(o.Kind()) {
			steps = append(steps, r.containerStep(o, r.remove))
		}
	}
	return steps
}

func (r remover) noteGoing(steps []Step) {
	for _, step := range steps {
		// A refused deletion counts, so that the refusal names all that is at stake.
		if step.Action != Delete && step.Action != Refuse {
			continue
		}
		r.going[step.Key()] = step.Live
		for _, dependent := range step.Live.Dependents {
			r.going[dependent.Key] = Live{Object: dependent.Object}
		}
	}
}

// containerStep decides about a CRD or a Namespace by what it will hold once the earlier steps are done.
func (r remover) containerStep(o object.Object, decide decision) Step {
	live := r.observed(o.Key())
	live.Contents = slices.DeleteFunc(slices.Clone(live.Contents), func(content Content) bool {
		_, goes := r.going[content.Key]
		return goes || r.isCollected(content)
	})
	return r.stepOn(o, live, decide)
}

// isCollected reports an object that the garbage collector will delete, since all its owners go.
func (r remover) isCollected(content Content) bool {
	owners := content.Object.GetOwnerReferences()
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		for _, live := range r.going {
			if live.Object.GetUID() == owner.UID {
				return false
			}
		}
		return true
	})
}

// remove decides about an object of a manifest that leaves the release.
func (r remover) remove(step Step) Step {
	if step.Live.isHidden() && !r.wasDeployed(step.Key()) {
		return step.kept("these credentials can't read it, and the revision that has it failed").warning()
	}
	if !step.Live.exists() {
		return step
	}
	live := step.Live.Object
	if owner, foreign := r.otherOwner(live); foreign {
		return step.kept("it now belongs to release %s", owner)
	}
	marked := r.owns(live) || MadeByHook(r.Release, live) || live.GetAnnotations()[object.InstalledBy] == r.Release.String()
	if !marked && !r.holds(step.Key(), live) {
		return step.kept("this release didn't make it").warning()
	}
	// An object that was replaced keeps most of its field managers, and one that was made again has only its maker.
	if !marked && MayHoldData(step.Declared) && !managed.WrittenByHelm(live) {
		return step.kept("someone has made it again, and it may hold their data").warning()
	}
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil && !marked {
		return step.kept("it now belongs to %s %s", controller.Kind, controller.Name).warning()
	}
	if r.existedBefore(step.Declared) || r.predatesAttempt(step) {
		step.Annotations = r.formerOwner(step.Key())
		return step.kept("it was there before the attempt that failed")
	}
	if hook, ok := deployHook(r.Target.Hooks, step.Key()); ok && MayHoldData(step.Declared) {
		return step.kept("it is now a %s hook", strings.Join(hook.Events, ","))
	}
	if step.Key() == r.Release.NamespaceKey() && r.Operation != Uninstall {
		return step.kept("it holds the release's records")
	}
	if r.Operation == Uninstall {
		return r.delete(step, "the release is uninstalled")
	}
	return r.delete(step, "the chart no longer has it")
}

// deployHook finds a hook that is more than a test.
func deployHook(hooks []object.Hook, key object.Key) (object.Hook, bool) {
	i := slices.IndexFunc(hooks, func(hook object.Hook) bool { return hook.Key() == key && !hook.IsTest() })
	if i < 0 {
		return object.Hook{}, false
	}
	return hooks[i], true
}

// existedBefore reports an object that only failed revisions have, and that giving those up must leave in place.
func (r remover) existedBefore(o object.Object) (existed bool) {
	for i, revision := range r.InEffect {
		if _, has := r.manifests[i][o.Key()]; !has {
			continue
		}
		if revision.Deployed && !r.Undo {
			return false
		}
		existed = existed || revision.Existed[o.Key()]
	}
	// Someone who destroys a release means all of it but the data that it never made.
	return existed && (r.Operation != Uninstall || r.Undo || MayHoldData(o))
}

// predatesAttempt reports, in an undoing, what has had time to gather data, or to become the key to some.
func (r remover) predatesAttempt(step Step) bool {
	if !r.Undo || !MayHoldData(step.Declared) && step.Kind() != object.Secret {
		return false
	}
	inEarlierAttempt := slices.ContainsFunc(r.manifests[:len(r.manifests)-1], func(manifest map[object.Key]object.Object) bool {
		return manifest[step.Key()].Unstructured != nil
	})
	return inEarlierAttempt || r.Found[step.Key()].present()
}

// formerOwner returns the annotations that give an adopted object back to the release that it was taken from.
func (r remover) formerOwner(key object.Key) map[string]string {
	if found := r.Found[key]; found.present() {
		if owner, foreign := r.otherOwner(found.Object); foreign {
			return owner.Stamp(key.Stub()).GetAnnotations()
		}
	}
	return nil
}

// delete is the one way to a step that deletes. It is for an object that is the release's own, and that is meant to go.
func (r remover) delete(step Step, why string) Step {
	contents := r.contents(step)
	if !step.Live.terminating() {
		if kept, keeps := r.keep(step, contents); keeps {
			if IsContainer(step.Kind()) {
				kept.Annotations = map[string]string{object.Adoptable: "true"}
			}
			return kept
		}
	}
	step.Contents = contents
	return r.deleting(step.with(Delete, "%s", why))
}

// keep holds the reasons for which an object of the release's own stays.
func (r remover) keep(step Step, contents []object.Key) (Step, bool) {
	isCRD := step.Kind() == object.CRD
	switch {
	case isKept(step):
		return step.kept("its helm.sh/resource-policy is keep"), true
	case isCRD && r.Policy.CRDs.Delete == Never:
		return step.kept("crdPolicy.delete is never"), true
	case isCRD && r.Policy.CRDs.Delete == Always && !r.Undo:
		return step, false
	case step.Live.UnknownContents != nil:
		return step.kept("what it holds can't be listed: %v", step.Live.UnknownContents).warning(), true
	case len(contents) > 0:
		return step.kept("deleting it would also delete %s", log.Some(contents, 3)).warning(), true
	}
	return step, false
}

// contents returns what someone would miss if a CRD or a Namespace were deleted.
func (r remover) contents(step Step) []object.Key {
	var keys []object.Key
	for _, content := range step.Live.Contents {
		leaving := content.Object.GetDeletionTimestamp() != nil && r.Policy.CRDs.Delete == Always
		if step.Kind() == object.CRD && !leaving || step.Kind() == object.Namespace && !isExpendable(r.Release, content) {
			keys = append(keys, content.Key)
		}
	}
	slices.SortFunc(keys, object.Compare)
	return keys
}

// isExpendable reports what Kubernetes or the platform puts in every namespace, and the release's own records and hooks.
func isExpendable(release object.Release, content Content) bool {
	record := content.Namespace == release.Namespace && strings.HasPrefix(content.Name, fmt.Sprintf("sh.helm.release.v1.%s.v", release.Name)) &&
		content.Object.GetLabels()["name"] == release.Name
	hook := MadeByHook(release, content.Object) && !object.Kept(content.Object) && !MayHoldData(content.Stub())
	standard := content.GroupKind == object.ServiceAccount && content.Name == "default" ||
		content.GroupKind == object.ConfigMap && content.Name == "kube-root-ca.crt"
	return record || hook || standard || content.Everywhere
}

// removeLeftover decides about an object that a hook has left behind.
func (r remover) removeLeftover(step Step) Step {
	if step.Live.isHidden() {
		return step.kept("these credentials can't read it, and its hook may never have run")
	}
	if !step.Live.exists() {
		return step
	}
	live := step.Live.Object
	ranUnderHelm := object.Hook{Object: step.Declared}.Runs() && MadeByHelmHook(live)
	if ours := MadeByHook(r.Release, live) || r.owns(live) || ranUnderHelm; !ours {
		return step
	}
	if r.predatesAttempt(step) {
		return step.kept("it was there before the attempt that failed")
	}
	return r.delete(step, "a hook left it")
}

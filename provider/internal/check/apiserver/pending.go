package apiserver

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// pendingChange names something that comes before a write, and may make the server accept what it refuses now.
// It is empty if nothing does.
func pendingChange(u *Update, w *Write, a answer) string {
	t := u.Timeline
	if unknown := t.View.UnknownObjects(); len(unknown) > 0 {
		return log.Some(unknown, 2)
	}
	if len(u.Preceding) > 0 {
		return "the uninstall that comes first"
	}
	isInvalidService := w.Kind() == object.Service && apierrors.IsInvalid(a.refusal)
	if isInvalidService && freesPorts(t, w) {
		return "a Service that gives up its address or its port first"
	}
	if hooks := withAccounts(w.After); len(hooks) > 0 {
		return "the hook " + hooks[0].Key().String()
	}
	// Where a refusal was foreseen, a quota with room to spare is no reason to doubt it.
	mayBeFull := func(charge admission.Charge) bool { return !w.mayBeRefused() || !charge.Fits() }
	if i := slices.IndexFunc(w.Charges, mayBeFull); i >= 0 && !a.isWebhooks() {
		return "the usage of " + object.Quota.Kind + " " + w.Charges[i].Quota.Name
	}
	byPodWebhook := w.isPod() && a.isWebhooks()
	// The chart may change what its own webhook does without a change to the configuration.
	if i := slices.IndexFunc(w.Webhooks, t.Writes); i >= 0 && byPodWebhook {
		return "this update of " + w.Webhooks[i].String()
	}
	candidates := t.View.BroughtKeys()
	// A policy engine's rules and exceptions are custom resources.
	if i := slices.IndexFunc(candidates, func(key object.Key) bool { return !object.BuiltIn(key.Group) }); i >= 0 {
		return candidates[i].String()
	}
	candidates = append(candidates, t.Keys()...)
	slices.SortFunc(candidates, object.Compare)
	crd := crdOf(u.Model, w.request.GroupVersionKind())
	turn := w.Turn
	if isRetried(w.Entry, w.request) {
		turn = t.Waiting
	}
	for _, key := range candidates {
		isRead := slices.Contains(w.Params, key) || byPodWebhook && webhookMayRead(key, w.request.Object)
		matters := isRead || bearsOn(key, w.request.Object, crd) || mayLookUp(key, w.request.Object, a)
		if matters && key != w.Key() && t.IsPending(turn, key) {
			return key.String()
		}
	}
	if !mayBeWebhooks(w.request.Object, a) {
		return ""
	}
	for _, earlier := range t.Entries {
		comesFirst := earlier.Turn < turn && earlier.Key() != w.Key()
		if comesFirst && mayNeed(w.request.Object, earlier.Object) && earlier.IsWritten() {
			return earlier.Key().String()
		}
	}
	return ""
}

// webhookMayRead reports an object that a webhook may look up for a pod: a policy engine's exception, or what the pod names.
func webhookMayRead(key object.Key, pod object.Object) bool {
	switch key.GroupKind {
	case object.Secret, object.ConfigMap, object.VolumeClaim, object.ServiceAccount:
		return tree.Contains(pod.Object["spec"], key.Name) || tree.Contains(object.Field[any](pod.Object, "metadata", "annotations"), key.Name)
	}
	return !object.BuiltIn(key.Group)
}

// mayBeCuredFirst reports whether the update or a dependency changes a fault's cause, or what may mutate its object.
func mayBeCuredFirst(t *timeline.Timeline, f validate.Fault) bool {
	return slices.ContainsFunc(slices.Concat(t.View.BroughtKeys(), t.Keys()), func(key object.Key) bool {
		matters := slices.Contains(f.By, key) || slices.Contains(admission.MutatingKinds, key.GroupKind)
		return matters && t.IsPending(t.Waiting, key)
	})
}

// freesPorts reports whether a Service that holds an address or a node port now may have let go by a write's turn.
// What passes between the objects of the manifest is known from the plan, and is left out of the dry run.
func freesPorts(t *timeline.Timeline, w *Write) bool {
	isService := func(key object.Key) bool { return key.GroupKind == object.Service }
	changesFirst := func(key object.Key) bool { return isService(key) && t.IsPending(w.Turn, key) }
	isEarlierHook := func(e *timeline.Entry) bool {
		return e.Hook != nil && e.Step.Action != plan.Create && changesFirst(e.Key())
	}
	switch {
	case w.Step.Action == plan.Recreate, slices.ContainsFunc(t.View.BroughtKeys(), isService):
		return true
	case w.Hook != nil:
		return slices.ContainsFunc(t.Keys(), changesFirst)
	}
	return slices.ContainsFunc(t.Entries, isEarlierHook)
}

// bearsOn reports whether the server's verdict on an object may depend on another.
func bearsOn(key object.Key, o object.Object, crd object.Key) bool {
	switch {
	case key.GroupKind == object.Namespace:
		return key.Name == o.GetNamespace()
	case inAnotherNamespace(key, o):
		return false
	case key == crd, slices.Contains(admission.Kinds, key.GroupKind):
		return true
	case key.Group == object.Role.Group:
		return o.Kind().Group == key.Group
	}
	// An operator's webhook may look for what a custom resource names.
	return !object.BuiltIn(o.Kind().Group) && tree.Contains(o.Object["spec"], key.Name)
}

func inAnotherNamespace(key object.Key, o object.Object) bool {
	return key.Namespace != "" && o.GetNamespace() != "" && key.Namespace != o.GetNamespace()
}

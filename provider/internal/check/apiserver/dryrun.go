package apiserver

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// answer is what a dry run says about the real write.
type answer struct {
	// refusal is nil if the server accepted it.
	refusal error
	ask.Accepted
	// elsewhere says that the object was tried in another namespace, and unlike that it was tried without something that it needs.
	elsewhere, unlike bool
	// ofContents says that the server takes a harmless pod from us, so that it refuses this one for what it is.
	ofContents bool
	// bare is a workload without its references, if the server refuses that in the same words. They are then not the cause.
	bare object.Object
}

// isWebhooks reports a refusal by a webhook. Those of the server's own plugins have details, which name the object.
func (a answer) isWebhooks() bool {
	var status apierrors.APIStatus
	return errors.As(a.refusal, &status) && status.Status().Details == nil
}

// askServer lets the API server judge the writes that wantsDryRun picks. It returns the chart's objects that it could not judge.
func (j judge) askServer(ctx context.Context, writes []*Write) (unasked []object.Key, err error) {
	u := j.Update
	writes = slices.DeleteFunc(slices.Clone(writes), func(w *Write) bool { return !wantsDryRun(u, w) })
	if len(writes) == 0 || u.Model.Offline() {
		return nil, nil
	}
	client, err := ask.Of(u.Model.Cluster)
	if err != nil {
		return nil, err
	}
	server := &dryRunner{client: client, model: u.Model}
	if err := kube.Each(ctx, writes, func(_ int, w *Write) error {
		if a, ok := server.try(ctx, w); ok {
			j.overrule(ctx, w, a)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, w := range writes {
		isTheCharts := w.Made == nil && w.Unstructured != u.Placeholder.Unstructured
		if isTheCharts && !w.answered {
			unasked = append(unasked, w.Key())
		}
	}
	return unasked, nil
}

func wantsDryRun(u *Update, w *Write) bool {
	switch {
	case u.Draft.Unknown.Has(w.Key(), ""), w.Step.Action == plan.Refuse, w.NoDryRun:
		return false
	case u.ServerDryRun, w.isLikelyRefused():
		return true
	}
	// The refusal of a controller's pod would otherwise show only when the wait times out.
	meetsWebhooks := w.Made != nil && w.isPod() && len(w.Webhooks) > 0
	return u.isLastChance() && (w.mayBeRefused() || meetsWebhooks && w.isAwaited(u.Waits))
}

func (w *Write) isLikelyRefused() bool { return slices.ContainsFunc(w.Faults, validate.Fault.IsLikely) }

func (w *Write) isPod() bool { return w.request.Kind() == object.Pod }

// dryRunner tries writes on the cluster as it is now.
type dryRunner struct {
	client *ask.Client
	model  *model.Model

	// Many writes share a namespace, an account and a right.
	absent  memo.Map[object.Key, bool]
	allowed memo.Map[ask.Right, bool]
}

func (r *dryRunner) isAbsent(ctx context.Context, key object.Key) bool {
	return r.absent.Get(key, func() bool { return IsAbsent(ctx, r.model.Cluster, key) })
}

// may tells a refusal for lack of rights from a policy's, which looks the same.
func (r *dryRunner) may(ctx context.Context, right ask.Right) bool {
	return r.allowed.Get(right, func() bool {
		allowed, _ := r.client.May(ctx, right)
		return allowed
	})
}

// try reports whether the server could judge the write.
func (r *dryRunner) try(ctx context.Context, w *Write) (a answer, ok bool) {
	api, served := r.model.Catalog.Find(w.request.GroupVersionKind())
	if !served || w.HasUnknownLive() {
		return a, false
	}
	o := plan.WithoutAllocations(w.request.Object, w.Step.HandedOver())
	elsewhere := api.Namespaced && r.isAbsent(ctx, object.Key{GroupKind: object.Namespace, Name: o.GetNamespace()})
	if elsewhere {
		if !slices.ContainsFunc(w.Faults, holdsAnywhere) && !w.isLikelyRefused() {
			return a, false
		}
		o.SetNamespace(metav1.NamespaceDefault)
	}
	a, ok = r.send(ctx, o, w.request.Old)
	switch {
	case !ok || a.refusal == nil || elsewhere:
	case w.Made != nil:
		return r.confirm(ctx, w, a)
	case w.request.Old != nil && !validate.Fails(w.Faults):
		a = r.settle(ctx, api, w, a)
	}
	a.elsewhere = elsewhere
	if ok && !elsewhere && a.isWebhooks() {
		a.bare = r.refusedAlike(ctx, withoutReferences(o), w.request.Old, a.refusal)
	}
	return a, ok
}

// refusedAlike returns a variant of a refused object if it gets the very same refusal, and otherwise an empty one.
func (r *dryRunner) refusedAlike(ctx context.Context, variant object.Object, old *unstructured.Unstructured, refusal error) object.Object {
	if variant.Unstructured == nil {
		return variant
	}
	if again, ok := r.send(ctx, variant, old); !ok || again.refusal == nil || again.refusal.Error() != refusal.Error() {
		return object.Object{}
	}
	return variant
}

// send makes one dry run, and reports whether the answer is a verdict on the object. It may change the object.
func (r *dryRunner) send(ctx context.Context, o object.Object, old *unstructured.Unstructured) (a answer, ok bool) {
	api, served := r.model.Catalog.Find(o.GroupVersionKind())
	if !served || !r.may(ctx, ask.ToWrite(api, o, old)) {
		return a, false
	}
	isNewPod := o.Kind() == object.Pod && old == nil
	if isNewPod {
		a.unlike = r.dropUnmet(ctx, o)
	}
	a.Accepted, a.refusal = r.client.DryRun(ctx, api, o, old)
	switch {
	case a.refusal == nil:
	case apierrors.IsAlreadyExists(a.refusal):
		// Storage says so, after every check. The object in the way is one that the update replaces.
		a.refusal = nil
	case apierrors.IsNotFound(a.refusal), apierrors.IsConflict(a.refusal), apierrors.IsTooManyRequests(a.refusal), apierrors.IsUnauthorized(a.refusal):
		return a, false
	case isNewPod && r.lacksAccount(ctx, o):
		return a, false
	}
	return a, a.refusal == nil || kube.Refused(a.refusal)
}

// settle tries a refused update without what others have put in the live object, since a webhook may know of a conflict too.
func (r *dryRunner) settle(ctx context.Context, api kube.API, w *Write, refused answer) answer {
	judged := w.Step.Settled(plan.JudgeByDryRuns(func(next object.Object) error {
		_, err := r.client.DryRun(ctx, api, next, w.request.Old)
		return err
	}), merge.Result{Object: w.request.Object})
	if tree.Equal(judged.Object.Object, w.request.Object.Object) {
		return refused
	}
	accepted, err := r.client.DryRun(ctx, api, judged.Object, w.request.Old)
	if err != nil {
		return refused
	}
	w.concede(validate.ServerDryRun, judged)
	return answer{Accepted: accepted}
}

// dropUnmet takes from a pod what the server would refuse it for only because that is yet to be made.
func (r *dryRunner) dropUnmet(ctx context.Context, pod object.Object) (dropped bool) {
	for field, key := range map[string]object.Key{
		"serviceAccountName": {GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace()},
		"serviceAccount":     {GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace()},
		"priorityClassName":  {GroupKind: object.PriorityClass},
		"runtimeClassName":   {GroupKind: object.RuntimeClass},
	} {
		key.Name = object.Field[string](pod.Object, "spec", field)
		if key.Name != "" && r.isAbsent(ctx, key) {
			unstructured.RemoveNestedField(pod.Object, "spec", field)
			dropped = true
		}
	}
	return dropped
}

// lacksAccount reports a pod that would use the default account of a namespace which is too new to have one.
func (r *dryRunner) lacksAccount(ctx context.Context, pod object.Object) bool {
	named := object.Field[string](pod.Object, "spec", "serviceAccountName") + object.Field[string](pod.Object, "spec", "serviceAccount")
	return named == "" && r.isAbsent(ctx, object.Key{GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace(), Name: "default"})
}

// IsAbsent reports an object that the cluster lacks now. It errs towards no.
func IsAbsent(ctx context.Context, cluster *kube.Client, key object.Key) bool {
	head, err := cluster.Head(ctx, key, "")
	return head == nil && err == nil
}

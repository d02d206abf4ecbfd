package check

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// answer is what a dry run says about the real write.
type answer struct {
	// refusal is nil if the server accepted it.
	refusal  error
	warnings []string
	// elsewhere says that the object was tried in another namespace, and unlike that it was tried without something that it needs.
	elsewhere, unlike bool
}

// askServer lets the API server judge each write that we have found fault with, in an update, or all of them with serverDryRun.
func (c *checker) askServer(ctx context.Context, trials []*trial) error {
	if c.model.Offline() {
		if c.ServerDryRun {
			c.unchecked("what serverDryRun would find, since this preview is offline")
		}
		return nil
	}
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		refused := slices.ContainsFunc(t.Faults, validate.Fault.Refuses)
		return !c.ServerDryRun && (!refused || c.Preview && !c.Final) || c.Unknown.Has(t.Key(), "") || t.step.Action == plan.Refuse
	})
	if len(trials) == 0 {
		return nil
	}
	client, err := ask.Of(c.model.Cluster)
	if err != nil {
		return err
	}
	if err := kube.Each(ctx, trials, func(_ int, t *trial) error {
		if a, ok := c.dryRun(ctx, client, t); ok {
			c.heed(ctx, t, a)
		}
		return nil
	}); err != nil {
		return err
	}
	var unasked []object.Key
	for _, t := range trials {
		if !t.answered && t.made == nil && t.Unstructured != c.Placeholder.Unstructured {
			unasked = append(unasked, t.Key())
		}
	}
	if c.ServerDryRun && len(unasked) > 0 {
		c.unchecked("a dry run of %s, for lack of the right to write them, or of a namespace or an API that is yet to come", log.Some(unasked, 4))
	}
	return nil
}

// dryRun reports whether the server could judge the write.
func (c *checker) dryRun(ctx context.Context, client *ask.Client, t *trial) (a answer, ok bool) {
	o := object.Object{Unstructured: t.write.DeepCopy()}
	api, served := c.model.Catalog.Find(o.GroupVersionKind())
	if !served || t.isUnseen() {
		return a, false
	}
	if a.elsewhere = api.Namespaced && !c.isLive(ctx, object.Key{GroupKind: object.Namespace, Name: o.GetNamespace()}); a.elsewhere {
		if !slices.ContainsFunc(t.Faults, validate.Fault.Refuses) {
			return a, false
		}
		o.SetNamespace(metav1.NamespaceDefault)
	}
	if o.Kind() == object.Pod && t.write.Old == nil {
		a.unlike = c.dropUnmet(ctx, o)
	}
	// A refusal for lack of rights looks like a policy's.
	right := ask.Right{Verb: "create", Group: api.Group, Resource: api.Resource, Namespace: api.Scope(o.GetNamespace())}
	if t.write.Old != nil {
		right.Verb, right.Name = "patch", o.GetName()
	}
	if allowed, _ := client.May(ctx, right); !allowed {
		return a, false
	}
	a.warnings, a.refusal = client.DryRun(ctx, api, o, t.write.Old)
	if t.write.Old != nil && kube.Refused(a.refusal) && !validate.Fails(t.Faults) {
		a = settleByServer(ctx, client, api, t, a)
	}
	switch {
	case apierrors.IsAlreadyExists(a.refusal):
		// Storage says so, after every check. The object in the way is one that the update replaces.
		a.refusal = nil
	case apierrors.IsNotFound(a.refusal), apierrors.IsConflict(a.refusal), apierrors.IsTooManyRequests(a.refusal), apierrors.IsUnauthorized(a.refusal):
		return a, false
	}
	return a, a.refusal == nil || kube.Refused(a.refusal)
}

// settleByServer is settle for a refused dry run, since a webhook may know of a conflict too.
func settleByServer(ctx context.Context, client *ask.Client, api kube.API, t *trial, refused answer) answer {
	judged := t.step.JudgedByServer(func(next object.Object) error {
		_, err := client.DryRun(ctx, api, next, t.write.Old)
		return err
	}, merge.Result{Object: t.write.Object})
	if tree.Equal(judged.Object.Object, t.write.Object.Object) {
		return refused
	}
	warnings, err := client.DryRun(ctx, api, judged.Object, t.write.Old)
	if err != nil {
		return refused
	}
	t.concede(validate.ServerDryRun, judged)
	return answer{warnings: warnings}
}

// isLive errs towards yes.
func (c *checker) isLive(ctx context.Context, key object.Key) bool {
	once, _ := c.alive.LoadOrStore(key, sync.OnceValue(func() bool {
		head, err := c.model.Cluster.Head(ctx, key, "")
		return head != nil || err != nil
	}))
	return once.(func() bool)()
}

// dropUnmet takes from a pod what the server would refuse it for only because that is yet to be made.
func (c *checker) dropUnmet(ctx context.Context, pod object.Object) (dropped bool) {
	for field, key := range map[string]object.Key{
		"serviceAccountName": {GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace()},
		"serviceAccount":     {GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace()},
		"priorityClassName":  {GroupKind: object.PriorityClass},
		"runtimeClassName":   {GroupKind: object.RuntimeClass},
	} {
		if key.Name = object.Field[string](pod.Object, "spec", field); key.Name != "" && !c.isLive(ctx, key) {
			unstructured.RemoveNestedField(pod.Object, "spec", field)
			dropped = true
		}
	}
	account := object.Key{GroupKind: object.ServiceAccount, Namespace: pod.GetNamespace(), Name: "default"}
	return dropped || !c.isLive(ctx, account)
}

// heed puts the server's verdict in the place of ours, as far as it has judged the cluster that the write will meet.
func (c *checker) heed(ctx context.Context, t *trial, a answer) {
	t.answered = !a.elsewhere
	if a.refusal == nil {
		t.Faults = slices.DeleteFunc(t.Faults, func(f validate.Fault) bool {
			isPending := func(key object.Key) bool { return c.isPending(t.turn, key) }
			return (f.Refuses() || f.Echo && t.answered) && a.covers(f) && !slices.ContainsFunc(f.By, isPending)
		})
		for _, warning := range a.warnings {
			if t.answered && t.made == nil && t.Kind() != object.CRD {
				f := fault(validate.ServerDryRun, t.Object, "%s", warning)
				f.Warning, f.Echo = true, true
				t.Faults = append(t.Faults, f)
			}
		}
		return
	}
	if a.elsewhere || validate.Fails(t.Faults) {
		return
	}
	f := fault(validate.ServerDryRun, t.write.Object, "the server refuses a dry run: %s", log.Shortened(ctx, withoutValues(t.Object, a.refusal)))
	doubt := slices.IndexFunc(t.Faults, validate.Fault.Refuses)
	// A controller is another user than we are, which a policy or a webhook may go by.
	isValidating := func(key object.Key) bool { return key.GroupKind == object.ValidatingWebhook }
	personal := t.made != nil && (len(t.Unchecked) > 0 || slices.ContainsFunc(t.Webhooks, isValidating))
	switch pending := c.unsettled(t, a.refusal); {
	case doubt >= 0 && (pending != "" || a.unlike || personal || len(t.after) > 0):
		return
	case doubt >= 0:
		// Under the name of the check that foresaw it, so that skipChecks goes on working.
		f.Check = t.Faults[doubt].Check
	case pending != "":
		f = f.Unless(pending + " changes that")
	case a.unlike || t.made != nil:
		f = f.Unless("it treats the real one otherwise")
	}
	t.Faults = append(t.Faults, f)
}

// covers reports whether an accepted dry run disproves a fault.
func (a answer) covers(f validate.Fault) bool {
	if a.elsewhere {
		return f.Check == validate.Validation && !isAdmission(f)
	}
	return !a.unlike || f.Check != validate.AdmissionPolicy && f.Check != validate.Quota
}

// withoutValues words a refusal. That of a Secret may quote its data, in a form that nothing would mask.
func withoutValues(o object.Object, refusal error) string {
	var status apierrors.APIStatus
	if o.Kind() != object.Secret || !apierrors.IsInvalid(refusal) || !errors.As(refusal, &status) || status.Status().Details == nil {
		return refusal.Error()
	}
	var fields []string
	for _, cause := range status.Status().Details.Causes {
		if cause.Field == "" {
			return refusal.Error()
		}
		fields = append(fields, cause.Field)
	}
	return "it is invalid at " + log.Some(fields, 4)
}

package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Charge is what a write takes from a quota.
type Charge struct {
	Quota  *corev1.ResourceQuota
	Amount corev1.ResourceList
}

// Fits reports whether the quota has room for it now.
func (c Charge) Fits() bool {
	isCounted := len(c.Quota.Status.Used) > 0
	return isCounted && exceeding(quota.Mask(quota.Add(c.Quota.Status.Used, c.Amount), quota.ResourceNames(c.Amount)), c.Quota.Spec.Hard) == ""
}

func quotaKey(q *corev1.ResourceQuota) object.Key {
	return object.Key{GroupKind: object.Quota, Namespace: q.Namespace, Name: q.Name}
}

// checkQuotas refuses what an empty namespace would have no room for. What depends on usage is left to a Ledger.
func checkQuotas(r *request) {
	if r.GetNamespace() == "" {
		return
	}
	quotas := list[corev1.ResourceQuota](r, object.Quota, r.GetNamespace())
	meter := builtin.Meter(r.api().GVR().GroupResource())
	if len(quotas) == 0 || !meter.Handles(r.attributes()) {
		return
	}
	typed := r.typed()
	if typed == nil {
		typed = r.admitted().Unstructured
	}
	usage, err := meter.Usage(typed)
	if err != nil {
		return
	}
	added := usage
	if r.Old != nil {
		if old, _ := validate.Typed(object.Object{Unstructured: r.Old}); old != nil {
			before, _ := meter.Usage(old) // Then all of it counts as new.
			added = quota.SubtractWithNonNegativeResult(usage, before)
		}
	}
	for _, q := range quotas {
		// The server goes by the status, to which a controller copies the spec.
		settled := &corev1.ResourceQuota{Spec: q.Spec, Status: corev1.ResourceQuotaStatus{Hard: q.Spec.Hard}}
		if matches, _ := meter.Matches(settled, typed); !matches {
			continue
		}
		key := quotaKey(q)
		limited := meter.MatchingResources(quota.ResourceNames(q.Spec.Hard))
		by := append([]object.Key{key}, r.mutators...)
		amount := quota.RemoveZeros(quota.Mask(added, limited))
		if err := meter.Constraints(limited, typed); err != nil {
			r.Faults = append(r.Faults, unlessLimited(r, r.fault(validate.Quota, by, "%s refuses it: %v", key, err)))
		} else if over := exceeding(quota.Mask(usage, quota.ResourceNames(amount)), q.Spec.Hard); over != "" {
			f := r.fault(validate.Quota, by, "it can never fit %s, since it needs %s", key, over)
			f.Explicit = asksAboveQuota(r.asked(), meter, q)
			r.Faults = append(r.Faults, f)
		} else if len(amount) > 0 {
			r.Charges = append(r.Charges, Charge{Quota: q, Amount: amount})
		}
	}
}

// asksAboveQuota reports a pod that only a lower amount would fit into a quota. One more field may take it out of a scope.
func asksAboveQuota(pod *corev1.Pod, meter quota.Evaluator, q *corev1.ResourceQuota) bool {
	hasScopes := len(q.Spec.Scopes) > 0 || q.Spec.ScopeSelector != nil
	if pod == nil || hasScopes {
		return false
	}
	usage, _ := meter.Usage(pod) // With none, it asks for nothing.
	return exceeding(usage, q.Spec.Hard) != ""
}

func unlessLimited(r *request, f validate.Fault) validate.Fault {
	if _, err := r.cluster.List(object.LimitRange, r.GetNamespace()); err != nil || !r.namespaceKnown {
		return f.Unless("a LimitRange sets that")
	}
	return f
}

// exceeding words the amounts that are above a limit, or is empty.
func exceeding(amounts, hard corev1.ResourceList) string {
	_, names := quota.LessThanOrEqual(amounts, hard)
	slices.Sort(names)
	var texts []string
	for _, name := range names {
		texts = append(texts, fmt.Sprintf("%s %s of %s", name, new(amounts[name]), new(hard[name])))
	}
	return strings.Join(texts, " and ")
}

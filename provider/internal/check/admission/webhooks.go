package admission

import (
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// findWebhooks notes those that will be asked. Their match conditions are taken to hold.
func findWebhooks(r *request) {
	if rules.IsExemptAdmissionConfigurationResource(r.attributes()) {
		return
	}
	_, unread := r.cluster.List(object.MutatingWebhook, "")
	r.hasUnreadWebhooks = unread != nil
	for _, kind := range []schema.GroupKind{object.MutatingWebhook, object.ValidatingWebhook} {
		// The two kinds pick their requests by the same fields.
		for _, configuration := range list[registration.ValidatingWebhookConfiguration](r, kind, "") {
			asked := slices.DeleteFunc(slices.Clone(configuration.Webhooks), func(webhook registration.ValidatingWebhook) bool { return !reaches(r, webhook) })
			if len(asked) == 0 {
				continue
			}
			r.NoDryRun = r.NoDryRun || slices.ContainsFunc(asked, hasSideEffects)
			r.ByUser = r.ByUser || slices.ContainsFunc(asked, picksByUser)
			key := object.Key{GroupKind: kind, Name: configuration.Name}
			r.Webhooks = append(r.Webhooks, key)
			if kind == object.MutatingWebhook {
				r.unknownMutators = append(r.unknownMutators, key)
			}
		}
	}
}

// hasSideEffects reports a webhook that was registered at v1beta1, which allowed that.
func hasSideEffects(webhook registration.ValidatingWebhook) bool {
	effects := ptr.Deref(webhook.SideEffects, registration.SideEffectClassNone)
	return effects == registration.SideEffectClassSome || effects == registration.SideEffectClassUnknown
}

func picksByUser(webhook registration.ValidatingWebhook) bool {
	return slices.ContainsFunc(webhook.MatchConditions, func(condition registration.MatchCondition) bool {
		return strings.Contains(condition.Expression, "userInfo") || strings.Contains(condition.Expression, "authorizer")
	})
}

func reaches(r *request, webhook registration.ValidatingWebhook) bool {
	resources := &registration.MatchResources{
		NamespaceSelector: webhook.NamespaceSelector, ObjectSelector: webhook.ObjectSelector, MatchPolicy: webhook.MatchPolicy,
	}
	for _, rule := range webhook.Rules {
		resources.ResourceRules = append(resources.ResourceRules, registration.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	_, ok := r.matches(resources)
	return ok && len(webhook.Rules) > 0
}

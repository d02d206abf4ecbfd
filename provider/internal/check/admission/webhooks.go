package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// findWebhooks notes those that will be asked. Their match conditions are taken to hold.
func findWebhooks(r *request) {
	if rules.IsExemptAdmissionConfigurationResource(r.attributes()) {
		return
	}
	for _, kind := range []schema.GroupKind{object.MutatingWebhook, object.ValidatingWebhook} {
		// The two kinds pick their requests by the same fields.
		for _, configuration := range list[registration.ValidatingWebhookConfiguration](r, kind, "") {
			if !slices.ContainsFunc(configuration.Webhooks, func(webhook registration.ValidatingWebhook) bool { return reaches(r, webhook) }) {
				continue
			}
			key := object.Key{GroupKind: kind, Name: configuration.Name}
			r.Webhooks = append(r.Webhooks, key)
			if kind == object.MutatingWebhook {
				r.unknownMutators = append(r.unknownMutators, key)
			}
		}
	}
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

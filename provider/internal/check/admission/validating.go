package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// A policy that asks this is never taken at its word.
var noRights = authorizerfactory.NewAlwaysDenyAuthorizer()

func (r *request) checkPolicies() {
	for _, b := range list[registration.ValidatingAdmissionPolicyBinding](r, validatingBinding, "") {
		policy := policyOf[registration.ValidatingAdmissionPolicy](r, validatingPolicy, b.Spec.PolicyName)
		denies := slices.Contains(b.Spec.ValidationActions, registration.Deny)
		if policy == nil || !denies && !slices.Contains(b.Spec.ValidationActions, registration.Warn) {
			continue
		}
		in, applies := r.invoke(binding{
			policy: object.Key{GroupKind: validatingPolicy, Name: policy.Name}, key: object.Key{GroupKind: validatingBinding, Name: b.Name},
			constraints: policy.Spec.MatchConstraints, narrow: b.Spec.MatchResources,
			paramKind: policy.Spec.ParamKind, paramRef: b.Spec.ParamRef, failure: policy.Spec.FailurePolicy,
			compile: func() *program { return compileValidating(policy.Spec) },
		})
		if applies {
			r.runValidating(in, denies)
		}
	}
}

func (r *request) runValidating(in invocation, denies bool) {
	if in.unknown != "" {
		r.skip(in, in.unknown)
	}
	for _, param := range in.params {
		result := in.validator.Validate(r.ctx, r.api().GVR(), r.shown(in), param, r.namespace, celconfig.RuntimeCELCostBudget, noRights)
		for _, decision := range result.Decisions {
			switch {
			case decision.Action != validating.ActionDeny:
			case !denies:
				r.deny(in, "warns of it: "+decision.Message, true)
				warning := &r.Faults[len(r.Faults)-1]
				warning.Warning, warning.Conditional, warning.Echo = true, false, r.From == nil
			default:
				r.deny(in, "denies it: "+decision.Message, decision.Evaluation != validating.EvalError || r.isComplete())
			}
		}
	}
}

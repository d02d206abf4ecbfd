package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	server "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// A policy that asks this is never taken at its word.
var noRights = authorizerfactory.NewAlwaysDenyAuthorizer()

func checkPolicies(r *request) {
	for _, b := range list[registration.ValidatingAdmissionPolicyBinding](r, validatingBinding, "") {
		policy := policyOf[registration.ValidatingAdmissionPolicy](r, validatingPolicy, b.Spec.PolicyName)
		denies := slices.Contains(b.Spec.ValidationActions, registration.Deny)
		if policy == nil || !denies && !slices.Contains(b.Spec.ValidationActions, registration.Warn) {
			continue
		}
		in, applies := invoke(r, binding{
			policy: object.Key{GroupKind: validatingPolicy, Name: policy.Name}, key: object.Key{GroupKind: validatingBinding, Name: b.Name},
			constraints: policy.Spec.MatchConstraints, narrow: b.Spec.MatchResources,
			paramKind: policy.Spec.ParamKind, paramRef: b.Spec.ParamRef, failure: policy.Spec.FailurePolicy,
			compile: func() *program { return compileValidating(policy.Spec) },
		})
		if applies {
			in.runValidating(denies)
		}
	}
}

func (in invocation) runValidating(denies bool) {
	r := in.request
	if in.unknown != "" {
		in.skip(in.unknown)
	}
	for _, param := range in.params {
		for i, decision := range in.decide(in.shown(), param) {
			switch {
			case decision.Action != validating.ActionDeny:
			case !denies:
				in.deny("warns of it: "+decision.Message, true)
				warning := &r.Faults[len(r.Faults)-1]
				warning.Warning = true
				warning.Conditional = false
				warning.Echo = r.From == nil
			default:
				in.deny("denies it: "+decision.Message, decision.Evaluation != validating.EvalError || isComplete(r))
				r.Faults[len(r.Faults)-1].Explicit = in.allowsBarePod(param, i)
			}
		}
	}
}

func (in invocation) decide(shown *server.VersionedAttributes, param runtime.Object) []validating.PolicyDecision {
	r := in.request
	return in.validator.Validate(r.ctx, r.api().GVR(), shown, param, r.namespace, celconfig.RuntimeCELCostBudget, noRights).Decisions
}

// allowsBarePod reports whether one of the policy's validations would let a new pod pass if that asked for nothing.
func (in invocation) allowsBarePod(param runtime.Object, validation int) bool {
	r := in.request
	pod, ok := r.typed().(*corev1.Pod)
	if !ok || !r.isNewPod() {
		return false
	}
	shown := in.shown()
	shown.VersionedObject = server.NewLazyObject(validate.Defaulted(withSpecOf(bare(pod), r.admitted())).Unstructured)
	decisions := in.decide(shown, param)
	return validation >= len(decisions) || decisions[validation].Action != validating.ActionDeny
}

// isComplete reports an object that the server adds nothing to before policies see it, beyond what we do.
func isComplete(r *request) bool {
	if !object.BuiltIn(r.Kind().Group) {
		return r.Schema != nil
	}
	return r.From == nil && (r.Old != nil || !slices.Contains([]schema.GroupKind{object.Pod, object.Job, object.Service}, r.Kind()))
}

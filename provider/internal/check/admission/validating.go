package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	usual := in.shownFilled(r.admitted(), validate.Usual)
	for _, param := range in.params {
		decisions := in.decide(usual, param)
		isOpen := in.openDecisions(decisions, param)
		for i, decision := range decisions {
			switch {
			case isOpen(i):
				in.skip("it depends on what the server allocates")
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

// shownFilled is shown for validation, which comes after the server has filled the object in.
func (in invocation) shownFilled(o object.Object, choices validate.Choices) *server.VersionedAttributes {
	shown := in.shown()
	if r := in.request; !r.deletes {
		shown.VersionedObject = server.NewLazyObject(r.filled(o, choices).Unstructured)
	}
	return shown
}

// openDecisions tells which of the decisions may go otherwise with another address, port or priority than the usual one.
func (in invocation) openDecisions(usual []validating.PolicyDecision, param runtime.Object) (isOpen func(int) bool) {
	r := in.request
	other := usual
	if r.Kind() == object.Service || r.isNewPod() {
		other = in.decide(in.shownFilled(r.admitted(), validate.Opaque), param)
	}
	return func(i int) bool { return len(other) != len(usual) || other[i].Evaluation != usual[i].Evaluation }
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
	decisions := in.decide(in.shownFilled(withSpecOf(bare(pod), r.admitted()), validate.Usual), param)
	return validation >= len(decisions) || decisions[validation].Action != validating.ActionDeny
}

// isComplete reports an object that the server adds nothing to before policies see it, beyond what we do.
func isComplete(r *request) bool {
	if !object.BuiltIn(r.Kind().Group) {
		return r.Schema != nil
	}
	return r.From == nil && !r.isNewPod()
}

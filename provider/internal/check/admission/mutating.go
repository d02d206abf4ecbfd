package admission

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	plugin "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// mutate runs the mutating policies in the order of their names, and once more those that ask for it after a later change.
func mutate(r *request) {
	bindings := list[registration.MutatingAdmissionPolicyBinding](r, mutatingBinding, "")
	slices.SortStableFunc(bindings, func(a, b *registration.MutatingAdmissionPolicyBinding) int {
		return cmp.Compare(a.Spec.PolicyName, b.Spec.PolicyName)
	})
	var watching, again []invocation
	for _, b := range bindings {
		policy := policyOf[registration.MutatingAdmissionPolicy](r, mutatingPolicy, b.Spec.PolicyName)
		if policy == nil {
			continue
		}
		in, applies := invoke(r, binding{
			policy: object.Key{GroupKind: mutatingPolicy, Name: policy.Name}, key: object.Key{GroupKind: mutatingBinding, Name: b.Name},
			constraints: policy.Spec.MatchConstraints, narrow: b.Spec.MatchResources,
			paramKind: policy.Spec.ParamKind, paramRef: b.Spec.ParamRef, failure: policy.Spec.FailurePolicy,
			compile: func() *program { return compileMutating(policy.Spec) },
		})
		if !applies {
			continue
		}
		if in.runMutating() {
			again = append(again, watching...)
			watching = nil
		}
		if policy.Spec.ReinvocationPolicy == registration.IfNeededReinvocationPolicy {
			watching = append(watching, in)
		}
	}
	if len(bindings) > 0 {
		// A container that a policy has added gets its limits too.
		setLimits(r)
	}
	for _, in := range again {
		in.runMutating()
	}
}

func (in invocation) runMutating() (changed bool) {
	r := in.request
	if in.unknown != "" {
		return in.skip(in.unknown)
	}
	before := r.admitted()
	for _, param := range in.params {
		// The server would refuse the write, or go on without the change. But the failure may be ours alone.
		if err := in.patch(param); err != nil {
			r.current = before
			return in.skip("it failed on the object as it is known here")
		}
	}
	if changed = !reflect.DeepEqual(before.Object, r.current.Object); changed {
		r.mutators = append(r.mutators, in.by...)
	}
	return changed
}

func (in invocation) patch(param runtime.Object) error {
	r := in.request
	ctx := in.compiler.CreateContext(r.ctx)
	if in.conditions != nil {
		if result := in.conditions.Match(ctx, in.shown(), param, noRights); !result.Matches {
			return result.Error
		}
	}
	for _, patcher := range in.patchers {
		patched, err := patcher.Patch(ctx, patch.Request{
			MatchedResource: r.api().GVR(), VersionedAttributes: in.shown(), ObjectInterfaces: r.interfaces(), Namespace: r.namespace,
			OptionalVariables: plugin.OptionalVariableBindings{VersionedParams: param, Authorizer: noRights}, TypeConverter: typeConverter(r.GroupVersionKind()),
		}, celconfig.RuntimeCELCostBudget)
		if err != nil {
			return err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(patched)
		if err != nil {
			return err
		}
		r.current = r.defaulted(object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: r.Source})
	}
	return nil
}

var builtInTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

// typeConverter says how lists merge. Without a schema each is atomic, and a policy that changes one fails.
func typeConverter(kind schema.GroupVersionKind) managedfields.TypeConverter {
	if scheme.Scheme.Recognizes(kind) {
		return builtInTypes()
	}
	return managedfields.NewDeducedTypeConverter()
}

package admission

import (
	"errors"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	server "k8s.io/apiserver/pkg/admission"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var (
	validatingPolicy  = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicy"}
	validatingBinding = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicyBinding"}
	mutatingPolicy    = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicy"}
	mutatingBinding   = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicyBinding"}
)

// binding is a policy of either kind with one of its bindings.
type binding struct {
	policy, key         object.Key
	constraints, narrow *registration.MatchResources
	paramKind           *registration.ParamKind
	paramRef            *registration.ParamRef
	failure             *registration.FailurePolicyType
	compile             func() *program
}

// invocation is a binding that applies to the request.
type invocation struct {
	binding
	*program
	kind schema.GroupVersionKind
	// params has one nil for a policy that takes none.
	params []runtime.Object
	// by holds the objects that decide.
	by []object.Key
	// unknown, if set, is why the server may decide otherwise.
	unknown string
}

// policyOf returns the policy that a binding names, or nil.
func policyOf[T any](r *request, kind schema.GroupKind, name string) *T {
	policies, _ := r.cluster.List(kind, "")
	if i := slices.IndexFunc(policies, func(u *unstructured.Unstructured) bool { return u.GetName() == name }); i >= 0 {
		return decode[T](r.Chain, policies[i])
	}
	return nil
}

// invoke reports whether a binding applies, and can be run. It notes the refusal that a broken one leads to.
func (r *request) invoke(b binding) (in invocation, ok bool) {
	if slices.Contains([]schema.GroupKind{validatingPolicy, validatingBinding, mutatingPolicy, mutatingBinding}, r.Kind()) || b.constraints == nil {
		return in, false
	}
	wide, picked := r.matches(b.constraints)
	narrow, bound := r.matches(b.narrow)
	if !picked || !bound {
		return in, false
	}
	in = invocation{binding: b, program: b.compile(), kind: wide.kind, by: []object.Key{b.policy, b.key}}
	switch {
	case in.err != nil:
		return in, r.skip(in, "its expressions could not be compiled")
	case in.names["userInfo"] || in.names["authorizer"]:
		in.unknown = "it depends on who writes"
	case wide.guessed || narrow.guessed || in.names["namespaceObject"] && !r.namespaceKnown:
		in.unknown = "it depends on namespace " + r.GetNamespace() + ", which is not known"
	case wide.kind != r.GroupVersionKind():
		in.unknown = "it sees the object as " + wide.kind.Version
	}
	if r.namespace != nil && (in.names["namespaceObject"] || needsLabels(b.constraints.NamespaceSelector) || b.narrow != nil && needsLabels(b.narrow.NamespaceSelector)) {
		in.by = append(in.by, r.namespaceKey())
	}
	switch err := r.collectParams(&in); {
	case errors.Is(err, errUnread):
		return in, r.skip(in, "its params could not be read")
	case err != nil && in.fails():
		r.deny(in, fmt.Sprintf("can't be applied, and so refuses it: %v", err), true)
	}
	return in, len(in.params) > 0
}

// skip notes a policy that can't be run here, and returns false.
func (r *request) skip(in invocation, why string) bool {
	r.NotChecked = append(r.NotChecked, fmt.Sprintf("%s, since %s", in.policy, why))
	if in.policy.GroupKind == mutatingPolicy {
		r.unmodelled = append(r.unmodelled, in.policy)
	}
	return false
}

func (b binding) fails() bool { return b.failure == nil || *b.failure == registration.Fail }

// deny notes a policy's refusal. Unless it is certain, it may come from a field that only the real object has.
func (r *request) deny(in invocation, text string, certain bool) {
	f := r.fault(validate.AdmissionPolicy, append(in.by, r.mutators...), "%s %s", in.policy, text)
	if in.unknown != "" {
		f = f.Unless("the server decides otherwise: " + in.unknown)
	} else if !certain {
		f = f.Unless("Kubernetes adds what it looks for")
	}
	r.Faults = append(r.Faults, f)
}

// isComplete reports an object that the server adds nothing to before policies see it, beyond what we do.
func (r *request) isComplete() bool {
	if !object.BuiltIn(r.Kind().Group) {
		return r.Schema != nil
	}
	return r.From == nil && (r.Old != nil || !slices.Contains([]schema.GroupKind{object.Pod, object.Job, object.Service}, r.Kind()))
}

var errUnread = errors.New("unread")

func (r *request) collectParams(in *invocation) error {
	kind, ref := in.paramKind, in.paramRef
	if kind == nil || ref == nil {
		in.params = []runtime.Object{nil}
		return nil
	}
	api, served := r.APIs.Find(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind))
	key := object.Key{GroupKind: api.GroupKind(), Namespace: ref.Namespace, Name: ref.Name}
	if key.Namespace == "" {
		key.Namespace = api.Scope(r.GetNamespace())
	}
	switch {
	case !served:
		return fmt.Errorf("the cluster doesn't serve %s %s", kind.APIVersion, kind.Kind)
	case api.Namespaced != (key.Namespace != ""):
		return errors.New("the namespace of its paramRef doesn't fit the scope of " + kind.Kind)
	}
	found, err := r.params(key, ref.Selector)
	if err != nil {
		return errUnread
	}
	for _, param := range found {
		in.params = append(in.params, param)
		in.by = append(in.by, object.KeyOf(param))
	}
	if len(found) == 0 && ref.ParameterNotFoundAction != nil && *ref.ParameterNotFoundAction == registration.DenyAction {
		return fmt.Errorf("its params (%s) don't exist", key)
	}
	return nil
}

func (r *request) params(key object.Key, selector *metav1.LabelSelector) ([]*unstructured.Unstructured, error) {
	if key.Name != "" {
		param, err := r.cluster.Get(key)
		if param == nil {
			return nil, err
		}
		return []*unstructured.Unstructured{param}, nil
	}
	all, err := r.cluster.List(key.GroupKind, key.Namespace)
	wanted, invalid := parseSelector(selector)
	return slices.DeleteFunc(slices.Clone(all), func(u *unstructured.Unstructured) bool {
		return invalid != nil || !wanted.Matches(labels.Set(u.GetLabels()))
	}), err
}

// shown returns the request as a policy sees it.
func (r *request) shown(in invocation) *server.VersionedAttributes {
	next := r.admitted()
	shown := &server.VersionedAttributes{Attributes: r.attributes(), VersionedKind: in.kind}
	if !r.deletes {
		shown.VersionedObject = server.NewLazyObject(next.Unstructured)
	}
	if r.Old != nil {
		shown.VersionedOldObject = server.NewLazyObject(r.Old)
	}
	return shown
}

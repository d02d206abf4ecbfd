package admission

import (
	"cmp"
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
	"k8s.io/utils/ptr"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var (
	validatingPolicy  = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicy"}
	validatingBinding = schema.GroupKind{Group: registration.GroupName, Kind: "ValidatingAdmissionPolicyBinding"}
	mutatingPolicy    = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicy"}
	mutatingBinding   = schema.GroupKind{Group: registration.GroupName, Kind: "MutatingAdmissionPolicyBinding"}
	policyKinds       = []schema.GroupKind{validatingPolicy, validatingBinding, mutatingPolicy, mutatingBinding}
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
	request *request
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
func invoke(r *request, b binding) (in invocation, ok bool) {
	if slices.Contains(policyKinds, r.Kind()) || b.constraints == nil {
		return in, false
	}
	wide, picked := r.matches(b.constraints)
	narrow, bound := r.matches(b.narrow)
	if !picked || !bound {
		return in, false
	}
	in = invocation{request: r, binding: b, program: b.compile(), kind: wide.kind, by: []object.Key{b.policy, b.key}}
	switch {
	case in.err != nil:
		return in, in.skip("its expressions could not be compiled")
	case in.names["userInfo"] || in.names["authorizer"]:
		in.unknown = "it depends on who writes"
		r.ByUser = true
	case wide.unknownLabels || narrow.unknownLabels || in.names["namespaceObject"] && !r.namespaceKnown:
		in.unknown = "it depends on namespace " + r.GetNamespace() + ", which is not known"
	case wide.kind != r.GroupVersionKind():
		in.unknown = "it sees the object as " + wide.kind.Version
	}
	readsNamespace := in.names["namespaceObject"] || needsLabels(b.constraints.NamespaceSelector) || b.narrow != nil && needsLabels(b.narrow.NamespaceSelector)
	if r.namespace != nil && readsNamespace {
		in.by = append(in.by, r.namespaceKey())
	}
	if b.paramKind == nil || b.paramRef == nil {
		in.params = []runtime.Object{nil}
		return in, true
	}
	params, err := findParams(r, b.paramKind, b.paramRef)
	switch {
	case errors.Is(err, errUnread):
		return in, in.skip("its params could not be read")
	case err != nil && ptr.Deref(b.failure, registration.Fail) == registration.Fail:
		in.deny(fmt.Sprintf("can't be applied, and so refuses it: %v", err), true)
	}
	for _, param := range params {
		in.params = append(in.params, param)
		in.by = append(in.by, object.KeyOf(param))
		r.Params = append(r.Params, object.KeyOf(param))
	}
	return in, len(in.params) > 0
}

// skip notes a policy that can't be run here, and returns false.
func (in invocation) skip(why string) bool {
	r := in.request
	r.NotChecked = append(r.NotChecked, fmt.Sprintf("%s, since %s", in.policy, why))
	if in.policy.GroupKind == mutatingPolicy {
		r.unknownMutators = append(r.unknownMutators, in.policy)
	}
	return false
}

// deny notes a policy's refusal. Unless it is certain, it may come from a field that only the real object has.
func (in invocation) deny(text string, certain bool) {
	r := in.request
	f := r.fault(validate.AdmissionPolicy, append(in.by, r.mutators...), "%s %s", in.policy, text)
	if in.unknown != "" {
		f = f.Unless("the server decides otherwise: " + in.unknown)
	} else if !certain {
		f = f.Unless("Kubernetes adds what it looks for")
	}
	r.Faults = append(r.Faults, f)
}

var errUnread = errors.New("unread")

// findParams returns the objects that a binding's paramRef picks.
func findParams(r *request, kind *registration.ParamKind, ref *registration.ParamRef) ([]*unstructured.Unstructured, error) {
	api, served := r.APIs.Find(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind))
	key := object.Key{GroupKind: api.GroupKind(), Namespace: cmp.Or(ref.Namespace, api.Scope(r.GetNamespace())), Name: ref.Name}
	switch {
	case !served:
		return nil, fmt.Errorf("the cluster doesn't serve %s %s", kind.APIVersion, kind.Kind)
	case api.Namespaced != (key.Namespace != ""):
		return nil, errors.New("the namespace of its paramRef doesn't fit the scope of " + kind.Kind)
	}
	found, err := readParams(r.cluster, key, ref.Selector)
	switch {
	case err != nil:
		return nil, errUnread
	case len(found) == 0 && ptr.Deref(ref.ParameterNotFoundAction, "") == registration.DenyAction:
		return nil, fmt.Errorf("its params (%s) don't exist", key)
	}
	return found, nil
}

func readParams(cluster Cluster, key object.Key, selector *metav1.LabelSelector) ([]*unstructured.Unstructured, error) {
	if key.Name != "" {
		param, err := cluster.Get(key)
		if param == nil {
			return nil, err
		}
		return []*unstructured.Unstructured{param}, nil
	}
	all, err := cluster.List(key.GroupKind, key.Namespace)
	wanted, invalid := parseSelector(selector)
	return slices.DeleteFunc(slices.Clone(all), func(u *unstructured.Unstructured) bool {
		return invalid != nil || !wanted.Matches(labels.Set(u.GetLabels()))
	}), err
}

// shown returns the request as a policy sees it.
func (in invocation) shown() *server.VersionedAttributes {
	r := in.request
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

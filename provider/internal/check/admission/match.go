package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	server "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// anyone is a placeholder for whoever writes. A preview may run with other credentials than the update.
var anyone = &user.DefaultInfo{Name: "helmchain", Groups: []string{user.AllAuthenticated}}

func (r *request) api() kube.API {
	api, _ := r.APIs.Find(r.GroupVersionKind())
	return api
}

// attributes describes the request, with the object as far as admission has got with it.
func (r *request) attributes() server.Attributes {
	var next runtime.Object = r.Unstructured
	if r.current.Unstructured != nil {
		next = r.current.Unstructured
	}
	operation := server.Create
	var old, options runtime.Object = nil, &metav1.CreateOptions{FieldManager: object.FieldManager}
	if r.Old != nil {
		operation, old, options = server.Update, r.Old, &metav1.UpdateOptions{FieldManager: object.FieldManager}
	}
	if r.deletes {
		operation, next, options = server.Delete, nil, &metav1.DeleteOptions{}
	}
	namespace := r.GetNamespace()
	if r.Kind() == object.Namespace {
		namespace = r.GetName()
	}
	return server.NewAttributesRecord(next, old, r.GroupVersionKind(), namespace, r.GetName(), r.api().GVR(), "", operation, options, false, anyone)
}

func (r *request) interfaces() server.ObjectInterfaces {
	equivalents := runtime.NewEquivalentResourceRegistry()
	for _, api := range r.APIs.Versions(r.Kind()) {
		equivalents.RegisterKindFor(api.GVR(), "", api.GroupVersionKind)
	}
	return &server.RuntimeObjectInterfaces{
		ObjectCreater: scheme.Scheme, ObjectTyper: scheme.Scheme, ObjectDefaulter: scheme.Scheme, ObjectConvertor: scheme.Scheme,
		EquivalentResourceMapper: equivalents,
	}
}

// match is how a policy, a binding or a webhook picks the request.
type match struct {
	// kind is the version at which it is shown the object.
	kind schema.GroupVersionKind
	// unknownLabels says that it goes by labels of the namespace that are not known.
	unknownLabels bool
}

// matches errs towards yes where the namespace's labels are not known. A binding with no criteria picks all.
func (r *request) matches(resources *registration.MatchResources) (m match, ok bool) {
	if resources == nil {
		return match{kind: r.GroupVersionKind()}, true
	}
	c := criteria{*resources}
	namespace := r.namespace
	if r.Kind() == object.Namespace {
		// The matcher looks it up when it is deleted.
		namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: r.admitted().GetLabels()}}
	}
	if m.unknownLabels = !r.namespaceKnown && needsLabels(c.NamespaceSelector); m.unknownLabels {
		c.NamespaceSelector = nil
	}
	ok, _, m.kind, _ = matching.NewMatcher(oneNamespace{namespace}, nil).Matches(r.attributes(), r.interfaces(), c) // No server stores criteria that fail.
	return m, ok
}

// needsLabels reports a selector that a namespace's name doesn't settle.
func needsLabels(selector *metav1.LabelSelector) bool {
	parsed, err := parseSelector(selector)
	if err != nil {
		return false
	}
	requirements, _ := parsed.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName })
}

func parseSelector(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}

// criteria implements matching.MatchCriteria.
type criteria struct{ registration.MatchResources }

func (c criteria) GetParsedNamespaceSelector() (labels.Selector, error) {
	return parseSelector(c.NamespaceSelector)
}

func (c criteria) GetParsedObjectSelector() (labels.Selector, error) {
	return parseSelector(c.ObjectSelector)
}

func (c criteria) GetMatchResources() registration.MatchResources { return c.MatchResources }

// oneNamespace is a lister that has only the request's namespace.
type oneNamespace struct{ namespace *corev1.Namespace }

func (o oneNamespace) Get(string) (*corev1.Namespace, error) { return o.namespace, nil }

func (o oneNamespace) List(labels.Selector) ([]*corev1.Namespace, error) {
	return []*corev1.Namespace{o.namespace}, nil
}

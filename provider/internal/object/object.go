// Package object names and parses the Kubernetes objects that every other package passes around.
package object

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Kinds that more than one package treats specially.
var (
	CRD                   = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	APIService            = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	MutatingWebhook       = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	ValidatingWebhook     = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}
	Namespace             = schema.GroupKind{Kind: "Namespace"}
	Secret                = schema.GroupKind{Kind: "Secret"}
	Service               = schema.GroupKind{Kind: "Service"}
	Pod                   = schema.GroupKind{Kind: "Pod"}
	Node                  = schema.GroupKind{Kind: "Node"}
	VolumeClaim           = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Volume                = schema.GroupKind{Kind: "PersistentVolume"}
	ConfigMap             = schema.GroupKind{Kind: "ConfigMap"}
	ServiceAccount        = schema.GroupKind{Kind: "ServiceAccount"}
	LimitRange            = schema.GroupKind{Kind: "LimitRange"}
	Quota                 = schema.GroupKind{Kind: "ResourceQuota"}
	StorageClass          = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	PriorityClass         = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass          = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	Ingress               = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	IngressClass          = schema.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}
	Role                  = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
	ClusterRole           = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}
	RoleBinding           = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}
	ClusterRoleBinding    = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}
	ReplicaSet            = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	ReplicationController = schema.GroupKind{Kind: "ReplicationController"}
	Job                   = schema.GroupKind{Group: "batch", Kind: "Job"}
	CronJob               = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	Deployment            = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	StatefulSet           = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	DaemonSet             = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
)

// Object is one document of a chart, with the template that it came from.
type Object struct {
	*unstructured.Unstructured
	Source string
}

// Key identifies the object.
func (o Object) Key() Key { return KeyOf(o.Unstructured) }

// Kind returns the object's group and kind.
func (o Object) Kind() schema.GroupKind { return o.GroupVersionKind().GroupKind() }

// Key identifies an object in a cluster, whichever API version it is read through.
type Key struct {
	schema.GroupKind
	Namespace string
	Name      string
}

// KeyOf identifies u.
func KeyOf(u *unstructured.Unstructured) Key {
	return Key{GroupKind: u.GroupVersionKind().GroupKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
}

// Path is "namespace/name", or the name alone for a cluster-scoped object.
func (k Key) Path() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// String is the form used in messages: "Deployment shop/api".
func (k Key) String() string { return k.Kind + " " + k.Path() }

// ID is the form used in state: "Deployment.apps shop/api".
func (k Key) ID() string { return k.GroupKind.String() + " " + k.Path() }

// ParseID reverses Key.ID.
func ParseID(id string) Key {
	kind, path, _ := strings.Cut(id, " ")
	key := Key{GroupKind: schema.ParseGroupKind(kind), Name: path}
	if namespace, name, ok := strings.Cut(path, "/"); ok {
		key.Namespace = namespace
		key.Name = name
	}
	return key
}

// Compare orders keys for stable output.
func Compare(a, b Key) int { return cmp.Compare(a.ID(), b.ID()) }

// Index maps objects by key.
func Index(objects []Object) map[Key]Object {
	index := make(map[Key]Object, len(objects))
	for _, o := range objects {
		index[o.Key()] = o
	}
	return index
}

// Unique keeps the last copy of each object, which is the one that writing them in turn would leave.
func Unique(objects []Object) []Object {
	index := Index(objects)
	var kept []Object
	for _, o := range objects {
		if last, ok := index[o.Key()]; ok {
			kept = append(kept, last)
			delete(index, o.Key())
		}
	}
	return kept
}

// BuiltIn reports whether Kubernetes itself defines the API group.
func BuiltIn(group string) bool {
	return group == CRD.Group || group == APIService.Group || scheme.Scheme.IsGroupRegistered(group)
}

// OfKind returns the objects of one kind.
func OfKind(objects []Object, kind schema.GroupKind) []Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return o.Kind() != kind })
}

// Selector picks objects by kind, and optionally by more.
type Selector struct {
	// Group is nil to match any, and empty for the core group.
	Group     *string `json:"group"`
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
}

// Matches reports whether the selector picks key.
func (s Selector) Matches(key Key) bool {
	return s.Kind == key.Kind && (s.Group == nil || *s.Group == key.Group) &&
		(s.Namespace == "" || s.Namespace == key.Namespace) && (s.Name == "" || s.Name == key.Name)
}

// Stub returns an object that has nothing but the key.
func (k Key) Stub() Object {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(k.WithVersion("v1"))
	u.SetNamespace(k.Namespace)
	u.SetName(k.Name)
	return Object{Unstructured: u}
}

// Stubs stand in for objects of which only the IDs are known. They are enough to read or delete them.
func Stubs(ids []string) []Object {
	var objects []Object
	for _, id := range ids {
		objects = append(objects, ParseID(id).Stub())
	}
	return objects
}

// Keys identifies each of the objects.
func Keys(objects []Object) []Key {
	keys := make([]Key, len(objects))
	for i, o := range objects {
		keys[i] = o.Key()
	}
	return keys
}

package object

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Annotations that Helm defines.
const (
	releaseName      = "meta.helm.sh/release-name"
	releaseNamespace = "meta.helm.sh/release-namespace"
	resourcePolicy   = "helm.sh/resource-policy"
)

// Annotations of our own.
const (
	// Adoptable marks a CRD or Namespace that no release holds any more, so that the next one may take it.
	Adoptable = "helmchain/adoptable"
	// InstalledBy, on a CRD, is the release that last wrote it.
	InstalledBy = "helmchain/installed-by"
	// Stack, on a CRD, is the Pulumi stack of that release.
	Stack = "helmchain/stack"
)

// FieldManager is the name that our writes carry, so that the Helm CLI can take over from us and we from it.
const FieldManager = "helm"

// Release names a Helm release.
type Release struct {
	Namespace string
	Name      string
}

func (r Release) String() string { return r.Namespace + "/" + r.Name }

// OwnerOf returns the release that a live object says it belongs to.
func OwnerOf(o metav1.Object) (Release, bool) {
	annotations := o.GetAnnotations()
	owner := Release{Namespace: annotations[releaseNamespace], Name: annotations[releaseName]}
	return owner, owner.Name != ""
}

// NamespaceKey is the key of the release's namespace.
func (r Release) NamespaceKey() Key { return Key{GroupKind: Namespace, Name: r.Namespace} }

// NewNamespace is the release's namespace as createNamespace makes it, in a form that lets a chart adopt it.
func (r Release) NewNamespace() Object {
	namespace := r.NamespaceKey().Stub()
	namespace.Source = "createNamespace"
	namespace.SetLabels(map[string]string{"name": r.Namespace})
	namespace.SetAnnotations(map[string]string{Adoptable: "true"})
	return namespace
}

// Stamp returns o with Helm's ownership metadata.
func (r Release) Stamp(o Object) Object {
	o = o.withMetadata("labels", map[string]string{"app.kubernetes.io/managed-by": "Helm"})
	return o.Annotated(map[string]string{releaseName: r.Name, releaseNamespace: r.Namespace})
}

// Kept reports whether Helm's resource policy forbids deleting o.
func Kept(o metav1.Object) bool {
	return strings.EqualFold(strings.TrimSpace(o.GetAnnotations()[resourcePolicy]), "keep")
}

// Keeping returns o with the resource policy that forbids deleting it.
func (o Object) Keeping() Object { return o.Annotated(map[string]string{resourcePolicy: "keep"}) }

// Annotated returns o with more annotations. It shares everything but its metadata with o.
func (o Object) Annotated(annotations map[string]string) Object {
	return o.withMetadata("annotations", annotations)
}

// WithoutServerFields returns o without the metadata that only the server may set, which an export from a cluster leaves in it.
func (o Object) WithoutServerFields() Object {
	return o.Without("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
}

// Without returns o without some fields of its metadata.
func (o Object) Without(fields ...string) Object {
	metadata := cloneMap(o.Object["metadata"])
	for _, field := range fields {
		delete(metadata, field)
	}
	return o.with("metadata", metadata)
}

// WithoutSchemas returns a CRD without the schemas of its versions. It shares all but its spec and those versions with o.
func (o Object) WithoutSchemas() Object {
	var versions []any
	for _, version := range Items(o.Object, "spec", "versions") {
		version = maps.Clone(version)
		delete(version, "schema")
		versions = append(versions, version)
	}
	if versions == nil {
		return o
	}
	spec := cloneMap(o.Object["spec"])
	spec["versions"] = versions
	return o.with("spec", spec)
}

func (o Object) withMetadata(field string, entries map[string]string) Object {
	metadata := cloneMap(o.Object["metadata"])
	merged := cloneMap(metadata[field])
	for key, value := range entries {
		merged[key] = value
	}
	metadata[field] = merged
	return o.with("metadata", metadata)
}

// with returns o with one top-level field replaced, and shares the others.
func (o Object) with(field string, value any) Object {
	content := cloneMap(o.Object)
	content[field] = value
	return Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

func cloneMap(v any) map[string]any {
	clone := map[string]any{}
	if m, ok := v.(map[string]any); ok {
		maps.Copy(clone, m)
	}
	return clone
}

package model

import (
	"crypto/sha256"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// CRD is what a dependent must know of a CustomResourceDefinition to render. It is small enough for Pulumi's state.
type CRD struct {
	Name       string   `json:"name"`
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Namespaced bool     `json:"namespaced"`
	Versions   []string `json:"versions"`
	Digest     string   `json:"digest"`
	// SchemaDigest leaves out labels and annotations. The state of an earlier version lacks it.
	SchemaDigest string `json:"schemaDigest,omitempty"`
}

// Summarize describes a CRD. The digest leaves out the conversion webhook, whose certificate may be new on each render.
func Summarize(crd *unstructured.Unstructured) CRD {
	bare := outline(crd)
	versions, _ := json.Marshal(object.Field[any](crd.Object, "spec", "versions")) // It was decoded from JSON.
	summary := bare
	summary.Digest = object.Digest(crd.GetLabels(), crd.GetAnnotations(), bare, json.RawMessage(versions))
	summary.SchemaDigest = object.Digest(bare, sha256.Sum256(versions))
	return summary
}

func outline(crd *unstructured.Unstructured) CRD {
	summary := CRD{
		Name:       crd.GetName(),
		Group:      object.Field[string](crd.Object, "spec", "group"),
		Kind:       object.Field[string](crd.Object, "spec", "names", "kind"),
		Namespaced: object.Field[string](crd.Object, "spec", "scope") != "Cluster",
		Versions:   []string{},
	}
	for _, version := range object.Items(crd.Object, "spec", "versions") {
		if object.Field[bool](version, "served") {
			summary.Versions = append(summary.Versions, object.Field[string](version, "name"))
		}
	}
	return summary
}

// APINames returns the "group/version/Kind" names that CRDs make the cluster serve.
func APINames(crds []object.Object) []string {
	var names []string
	for _, crd := range crds {
		for _, api := range outline(crd.Unstructured).apis() {
			names = append(names, api.GroupVersion().String()+"/"+api.Kind)
		}
	}
	return names
}

// GroupKind is the kind that the CRD defines.
func (c CRD) GroupKind() schema.GroupKind { return schema.GroupKind{Group: c.Group, Kind: c.Kind} }

// Key identifies the CRD itself.
func (c CRD) Key() object.Key { return object.Key{GroupKind: object.CRD, Name: c.Name} }

// Sketch returns a CRD with all that the summary has, for a template that looks it up.
func (c CRD) Sketch() object.Object {
	var versions []any
	for _, version := range c.Versions {
		versions = append(versions, map[string]any{"name": version, "served": true})
	}
	scope := "Cluster"
	if c.Namespaced {
		scope = "Namespaced"
	}
	crd := c.Key().Stub()
	crd.Object["spec"] = map[string]any{"group": c.Group, "names": map[string]any{"kind": c.Kind}, "scope": scope, "versions": versions}
	return crd
}

func (c CRD) apis() []kube.API {
	plural := schema.ParseGroupResource(c.Name).Resource
	var apis []kube.API
	for _, version := range c.Versions {
		apis = append(apis, kube.API{GroupVersionKind: c.GroupKind().WithVersion(version), Resource: plural, Namespaced: c.Namespaced})
	}
	return apis
}

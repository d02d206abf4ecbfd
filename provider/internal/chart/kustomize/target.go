package kustomize

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Target picks the objects to patch. The first five fields are regular expressions, which must match the whole.
type Target struct {
	Group              string `json:"group"`
	Version            string `json:"version"`
	Kind               string `json:"kind"`
	Name               string `json:"name"`
	Namespace          string `json:"namespace"`
	LabelSelector      string `json:"labelSelector"`
	AnnotationSelector string `json:"annotationSelector"`
}

// targetNamedBy returns the one object that a strategic merge patch names. Without a namespace, it may be in any.
func targetNamedBy(patch object.Object) Target {
	kind := patch.GroupVersionKind()
	return Target{
		Group: "(" + regexp.QuoteMeta(kind.Group) + ")", Version: regexp.QuoteMeta(kind.Version), Kind: regexp.QuoteMeta(kind.Kind),
		Name: regexp.QuoteMeta(patch.GetName()), Namespace: regexp.QuoteMeta(patch.GetNamespace()),
	}
}

// matcher tells whether an object, which goes to a namespace, is among the targets.
type matcher func(o object.Object, namespace string) bool

func (t Target) matcher() (matcher, error) {
	patterns, err := types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace,
	}})
	if err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	labelled, err := labels.Parse(t.LabelSelector)
	if err != nil {
		return nil, fmt.Errorf("target.labelSelector: %w", err)
	}
	annotated, err := labels.Parse(t.AnnotationSelector)
	if err != nil {
		return nil, fmt.Errorf("target.annotationSelector: %w", err)
	}
	return func(o object.Object, namespace string) bool {
		kind := o.GroupVersionKind()
		named := patterns.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}) &&
			patterns.MatchName(o.GetName()) && patterns.MatchNamespace(namespace)
		return named && labelled.Matches(entries(o, "labels")) && annotated.Matches(entries(o, "annotations"))
	}, nil
}

// entries reads labels or annotations. The object's own getters give none at all if a template left one of them null.
func entries(o object.Object, field string) labels.Set {
	set := labels.Set{}
	for key, value := range object.Field[map[string]any](o.Object, "metadata", field) {
		set[key], _ = value.(string)
	}
	return set
}

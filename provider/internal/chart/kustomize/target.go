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

// matcher is a Target that has been parsed.
type matcher struct {
	patterns            *types.SelectorRegex
	labelled, annotated labels.Selector
	// namePrefix is how the name of every match starts.
	namePrefix string
	// required holds lists of traits. Every match has one from each.
	required [][]trait
}

func (t Target) matcher() (*matcher, error) {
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
	m := &matcher{patterns: patterns, labelled: labelled, annotated: annotated}
	m.required = append(requiredBy(labelled, "labels"), requiredBy(annotated, "annotations")...)
	if name, err := regexp.Compile(t.Name); err == nil && t.Name != "" {
		var isWhole bool
		if m.namePrefix, isWhole = name.LiteralPrefix(); isWhole {
			m.required = append(m.required, []trait{withName(m.namePrefix)})
		}
	}
	return m, nil
}

// matches tells whether an object, which goes to a namespace, is among the targets.
func (m *matcher) matches(o object.Object, namespace string) bool {
	kind := o.GroupVersionKind()
	named := m.patterns.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}) &&
		m.patterns.MatchName(o.GetName()) && m.patterns.MatchNamespace(namespace)
	return named && m.labelled.Matches(entries(o, "labels")) && m.annotated.Matches(entries(o, "annotations"))
}

// entries reads labels or annotations. The object's own getters give none at all if a template left one of them null.
func entries(o object.Object, field string) labels.Set {
	set := labels.Set{}
	for key, value := range object.Field[map[string]any](o.Object, "metadata", field) {
		set[key], _ = value.(string)
	}
	return set
}

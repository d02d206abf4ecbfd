package conformance

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

func withoutHooks(objects []*unstructured.Unstructured) sets.Set[string] {
	names := sets.New[string]()
	for _, o := range objects {
		if o.GetAnnotations()[hookAnnotation] == "" {
			names.Insert(describe(o))
		}
	}
	return names
}

var addition = regexp.MustCompile(`(?m)^\s*\+ (\w+ \S+)`)

// listsExactly checks that a preview passed, and listed the objects that were then created.
func listsExactly(preview outcome, created []*unstructured.Unstructured) error {
	if err := preview.did("create"); err != nil {
		return err
	}
	listed, made := sets.New[string](), withoutHooks(created)
	for _, match := range addition.FindAllStringSubmatch(preview.messages, -1) {
		listed.Insert(match[1])
	}
	if !listed.Equal(made) || len(made) == 0 {
		return fmt.Errorf("listed and not created: %q; created and not listed: %q", sets.List(listed.Difference(made)), sets.List(made.Difference(listed)))
	}
	return nil
}

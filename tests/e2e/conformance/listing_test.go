package conformance

import (
	"fmt"
	"regexp"
	"strings"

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

var bareStep = regexp.MustCompile(`(?m)^([+-]) (\w+ (?:[^\s/]+/)?)([^\s,]+(?:, [^\s,]+)*)`)

// listed returns the objects that a preview's text gives a sign. Several of one kind may share a line.
func listed(text, sign string) sets.Set[string] {
	names := sets.New[string]()
	for _, match := range bareStep.FindAllStringSubmatch(text, -1) {
		for name := range strings.SplitSeq(match[3], ", ") {
			if match[1] == sign {
				names.Insert(match[2] + name)
			}
		}
	}
	return names
}

// listsExactly checks that a preview passed, and listed the objects that were then created.
func listsExactly(preview outcome, created []*unstructured.Unstructured) error {
	if err := preview.did("create"); err != nil {
		return err
	}
	listed, made := listed(preview.messages, "+"), withoutHooks(created)
	if !listed.Equal(made) || len(made) == 0 {
		return fmt.Errorf("listed and not created: %q; created and not listed: %q", sets.List(listed.Difference(made)), sets.List(made.Difference(listed)))
	}
	return nil
}

package conformance

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const hookAnnotation = "helm.sh/hook"

// A document is one part of a manifest. It is parsed on demand, since most are only compared as text.
type document struct {
	source, text string
	object       func() *unstructured.Unstructured
}

func newDocument(source, text string) document {
	return document{source, text, sync.OnceValue(func() *unstructured.Unstructured {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			object = map[string]any{"unparsed": text}
		}
		return &unstructured.Unstructured{Object: object}
	})}
}

var (
	separator     = regexp.MustCompile(`(?m)^---[ \t]*\r?\n`)
	sourceComment = regexp.MustCompile(`^# Source: (.*)\n`)
)

// documentsOf splits a manifest. Only the first document of a file in crds/ names its source.
func documentsOf(manifest string) []document {
	var documents []document
	source := ""
	for _, text := range separator.Split(manifest, -1) {
		if match := sourceComment.FindStringSubmatch(text); match != nil {
			source = match[1]
		}
		if text != "" {
			documents = append(documents, newDocument(source, text))
		}
	}
	return documents
}

func (d document) isHook() bool { return d.object().GetAnnotations()[hookAnnotation] != "" }

func (d document) inCRDsFolder() bool { return !strings.Contains(d.source, "/templates/") }

// A field is a path in the documents of one kind from one template. An object's name can't identify it, since that may
// be generated too.
type field struct{ source, kind, path string }

// differences returns the fields in which two documents differ.
func differences(a, b document) []field {
	var fields []field
	var walk func(path string, x, y any)
	walk = func(path string, x, y any) {
		xMap, isMap := x.(map[string]any)
		yMap, _ := y.(map[string]any)
		xList, isList := x.([]any)
		yList, _ := y.([]any)
		switch {
		case isMap && yMap != nil:
			both := maps.Clone(xMap)
			maps.Copy(both, yMap)
			for _, key := range slices.Sorted(maps.Keys(both)) {
				walk(path+"."+key, xMap[key], yMap[key])
			}
		case isList && yList != nil && len(xList) == len(yList):
			for i := range xList {
				walk(fmt.Sprintf("%s[%d]", path, i), xList[i], yList[i])
			}
		case !reflect.DeepEqual(x, y):
			fields = append(fields, field{a.source, a.object().GetKind(), path})
		}
	}
	if a.text != b.text {
		walk("", a.object().Object, b.object().Object)
	}
	return fields
}

// generatedFields returns the fields in which two renders of the same inputs differ.
func generatedFields(first, second []document) map[field]bool {
	generated := map[field]bool{}
	for i := range min(len(first), len(second)) {
		for _, f := range differences(first[i], second[i]) {
			generated[f] = true
		}
	}
	return generated
}

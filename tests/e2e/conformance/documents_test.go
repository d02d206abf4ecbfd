package conformance

import (
	"regexp"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/internal/tree"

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
	if a.text == b.text {
		return nil
	}
	alike := func(p tree.Pair) bool {
		_, wasMap := p.Old.(map[string]any)
		_, isMap := p.New.(map[string]any)
		before, _ := p.Old.([]any)
		after, _ := p.New.([]any)
		return wasMap && isMap || len(before) > 0 && len(before) == len(after)
	}
	var fields []field
	for p := range (tree.Walker{Lists: tree.ByIndex}).Differences(tree.Pair{Old: a.object().Object, New: b.object().Object}, alike) {
		fields = append(fields, field{a.source, a.object().GetKind(), "." + p.Path})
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

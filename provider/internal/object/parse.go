package object

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Document is one YAML document. Content is nil until it is decoded, and stays nil if it holds only comments.
type Document struct {
	Source  string
	Text    string
	Content map[string]any
}

// Split cuts a YAML stream where Helm 3 does. Helm's own regular expression is too slow for megabytes of CRDs.
func Split(source, stream string) []Document {
	const space = " \t\n\f\r"
	rest := strings.TrimSpace(stream)
	if after, ok := strings.CutPrefix(rest, "---"); ok {
		rest = strings.TrimLeft(after, space)
	}
	var documents []Document
	for rest != "" {
		text, after, _ := strings.Cut(rest, "\n---")
		documents = append(documents, Document{Source: source, Text: strings.TrimSpace(text)})
		rest = strings.TrimLeft(after, space)
	}
	return documents
}

// SplitUntrimmed cuts a YAML stream where Helm 4 does, which leaves each document the white space at its end.
func SplitUntrimmed(source, stream string) (documents []Document) {
	rest := strings.TrimPrefix(strings.TrimLeftFunc(stream, unicode.IsSpace), "---")
	for rest != "" {
		text, after, found := strings.Cut(rest, "\n---")
		if found {
			text = rest[:len(text)+1]
		}
		rest = after
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text != "" {
			documents = append(documents, Document{Source: source, Text: text})
		}
	}
	return documents
}

// SyntaxError is a document that is not YAML.
type SyntaxError struct {
	Source string
	Err    error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s: %v", e.Site(), e.Err) }

func (e *SyntaxError) Unwrap() error { return e.Err }

// Site is the start of the message, which quotes nothing of the document.
func (e *SyntaxError) Site() string { return "YAML parse error on " + e.Source }

// ErrNoKind marks a document that doesn't say what it is.
var ErrNoKind = errors.New("a document has no apiVersion or no kind")

// Objects returns what a decoded document holds: nothing, one object, or the items of a list.
func (d Document) Objects() ([]Object, error) {
	if len(d.Content) == 0 {
		return nil, nil
	}
	u := &unstructured.Unstructured{Object: d.Content}
	if u.GetKind() == "" || u.GetAPIVersion() == "" {
		return nil, fmt.Errorf("%s: %w", d.Source, ErrNoKind)
	}
	if _, hasItems := d.Content["items"]; !hasItems || !strings.HasSuffix(u.GetKind(), "List") {
		return []Object{{Unstructured: u, Source: d.Source}}, nil
	}
	var objects []Object
	for _, item := range Items(d.Content, "items") {
		if item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"] = strings.TrimSuffix(u.GetKind(), "List")
			item["apiVersion"] = u.GetAPIVersion()
		}
		inner, err := Document{Source: d.Source, Content: item}.Objects()
		if err != nil {
			return nil, err
		}
		objects = append(objects, inner...)
	}
	return objects, nil
}

// Parse decodes documents into objects.
func Parse(documents []Document) ([]Object, error) {
	if err := Decode(documents); err != nil {
		return nil, err
	}
	var objects []Object
	for _, d := range documents {
		found, err := d.Objects()
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// ParseManifest decodes a release's manifest, taking each object's template from its "# Source:" line.
func ParseManifest(manifest string) ([]Object, error) {
	documents := SplitUntrimmed("the manifest", manifest)
	for i, d := range documents {
		documents[i].Text = strings.TrimSuffix(d.Text, "\n")
		if rest, ok := strings.CutPrefix(d.Text, "# Source: "); ok {
			documents[i].Source, _, _ = strings.Cut(rest, "\n")
		}
	}
	return Parse(documents)
}

// Scopes tells whether a kind is namespaced, if it knows the kind.
type Scopes func(schema.GroupKind) (namespaced, known bool)

// Place gives namespaced objects the default namespace where they have none, and takes it from cluster-scoped ones.
func Place(objects []Object, namespace string, scopes Scopes) {
	for _, o := range objects {
		if placed := scopes.NamespaceOf(o, namespace); placed == "" || o.GetNamespace() == "" {
			o.SetNamespace(placed)
		}
	}
}

// NamespaceOf returns where an object goes, given the default namespace.
func (s Scopes) NamespaceOf(o Object, namespace string) string {
	if namespaced, known := s(o.Kind()); known && !namespaced {
		return ""
	}
	return cmp.Or(o.GetNamespace(), namespace)
}

// With returns scopes that also know the kinds defined by the CRDs among objects.
func (s Scopes) With(objects []Object) Scopes {
	defined := map[schema.GroupKind]bool{}
	for _, crd := range OfKind(objects, CRD) {
		defined[DefinedKind(crd)] = Field[string](crd.Object, "spec", "scope") != "Cluster"
	}
	return func(kind schema.GroupKind) (bool, bool) {
		if namespaced, ok := defined[kind]; ok {
			return namespaced, true
		}
		return s(kind)
	}
}

// DefinedKind returns the kind that a CRD defines.
func DefinedKind(crd Object) schema.GroupKind {
	return schema.GroupKind{Group: Field[string](crd.Object, "spec", "group"), Kind: Field[string](crd.Object, "spec", "names", "kind")}
}

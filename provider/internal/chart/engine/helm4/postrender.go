package helm4

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// sourceAnnotation carries a document's template through the post-renderer. Helm keeps this step private, and the
// manifest is the same only if it passes through the same YAML library.
const sourceAnnotation = "postrenderer.helm.sh/postrender-filename"

func postRendered(documents []object.Document, postRender engine.PostRender) ([]object.Document, error) {
	stream, err := join(documents)
	if err != nil {
		return nil, err
	}
	if stream, err = postRender(stream); err != nil {
		return nil, err
	}
	if documents, err = part(stream); err != nil {
		return nil, fmt.Errorf("reading the post-renderer's output: %w", err)
	}
	return documents, nil
}

// join makes one stream, in which each object names its template.
func join(documents []object.Document) (string, error) {
	var all []*yaml.RNode
	for _, d := range documents {
		nodes, err := kio.ParseAll(d.Text)
		for i := 0; err == nil && i < len(nodes); i++ {
			err = nodes[i].PipeE(yaml.SetAnnotation(sourceAnnotation, d.Source))
		}
		if err != nil {
			return "", &object.SyntaxError{Source: d.Source, Err: err}
		}
		all = append(all, nodes...)
	}
	return kio.StringAll(all)
}

// part undoes join, and decodes the documents.
func part(stream string) (documents []object.Document, err error) {
	nodes, err := kio.ParseAll(stream)
	if err != nil {
		return nil, err
	}
	for i, node := range nodes {
		source := cmp.Or(node.GetAnnotations(sourceAnnotation)[sourceAnnotation], fmt.Sprintf("generated-by-postrender-%d.yaml", i))
		if err := node.PipeE(yaml.ClearAnnotation(sourceAnnotation)); err != nil {
			return nil, err
		}
		text, err := kio.StringAll(nodes[i : i+1])
		if err != nil {
			return nil, err
		}
		documents = append(documents, object.SplitUntrimmed(source, text)...)
	}
	return documents, object.Decode(documents)
}

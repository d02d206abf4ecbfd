package render

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// patchDocuments applies the patches before hooks are told from the manifest, so that a patch can make or unmake a hook.
// A document that no patch matches stays as its template wrote it.
func patchDocuments(ctx context.Context, documents []object.Document, options Options) (patched []object.Document, unmatched []string, err error) {
	if len(options.Patches) == 0 {
		return documents, nil, nil
	}
	held := make([][]object.Object, len(documents))
	for i, d := range documents {
		// A document that is no object is reported later, if it matters.
		held[i], _ = d.Objects()
	}
	objects := slices.Concat(held...)
	scopes := options.Scopes.With(objects)
	ctx, cancel := within(ctx, options.Timeout, "the patches", "narrow their targets")
	defer cancel()
	result, err := kustomize.Apply(ctx, objects, options.Patches, func(o object.Object) string { return scopes.NamespaceOf(o, options.Release.Namespace) })
	if err != nil {
		return nil, nil, err
	}
	index := 0
	for i, d := range documents {
		edited := false
		for j := range held[i] {
			if o, ok := result.Edited[index]; ok {
				held[i][j] = o
				edited = true
			}
			index++
		}
		if !edited {
			patched = append(patched, d)
			continue
		}
		for _, o := range held[i] {
			if o.Unstructured == nil {
				continue
			}
			text, err := object.Encode(o.Object)
			if err != nil {
				return nil, nil, err
			}
			patched = append(patched, object.Document{Source: d.Source, Text: text, Content: o.Object})
		}
	}
	return patched, result.Unmatched, nil
}

package crdcache

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// publicSchemas returns the schemas that no secret had a part in. The digest of any other would let someone test a guess.
func publicSchemas(d *draft.Draft) (schemas []map[string]any) {
	crds := object.OfKind(d.Folder.Objects, object.CRD)
	// What a chart generates, or a post-renderer adds, may be a secret that nobody has marked.
	if d.Steady {
		isMasked := func(crd object.Object) bool { return d.Masked.Has(crd.Key(), "spec.versions") }
		crds = slices.Concat(crds, slices.DeleteFunc(object.OfKind(d.Record.All(), object.CRD), isMasked))
	}
	for _, crd := range crds {
		for _, version := range object.Items(crd.Object, "spec", "versions") {
			schemas = append(schemas, validate.SchemaOf(version))
		}
	}
	return schemas
}

package validate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestCRDBySchemasFindsWhatCRDDoes(t *testing.T) {
	t.Parallel()
	const v1 = "spec.versions.0."
	edits := []string{
		v1 + "selectableFields=[{jsonPath: .spec.size}]", v1 + "selectableFields=[{jsonPath: .spec.absent}]",
		v1 + "selectableFields=[{jsonPath: .spec.tags}]", v1 + "selectableFields=[{jsonPath: .size}]",
		v1 + "schema.openAPIV3Schema.minProperties=1", v1 + "schema.openAPIV3Schema.nullable=true",
		v1 + "schema.unknown=1", v1 + "schema", v1 + "schema.openAPIV3Schema=text",
		"spec.versions=[text]", "spec.versions=[]", "spec", "spec.preserveUnknownFields=true",
		"spec.conversion={strategy: Webhook}", "metadata.labels={a: not a label}", "apiVersion=apiextensions.k8s.io/v1beta1",
		specOfV1 + `properties.tags.x-kubernetes-validations=[{rule: "self.all(a, self.all(b, a.contains(b)))"}]`,
	}
	for _, c := range crdCases {
		edits = append(edits, c.good, c.bad)
	}
	for _, edit := range edits {
		crd := build(t, widgets, edit)
		assert.Equal(t, validate.CRD(crd), validate.CRDBySchemas(crd, validate.IsValidSchema), edit)
		assert.Equal(t, build(t, widgets, edit), crd, "the object was changed")
		crd = withFirstVersion(crd)
		assert.Equal(t, validate.CRD(crd), validate.CRDBySchemas(crd, validate.IsValidSchema), edit)
	}
}

func withFirstVersion(crd object.Object) object.Object {
	if versions := object.Field[[]any](crd.Object, "spec", "versions"); len(versions) > 1 {
		object.Field[map[string]any](crd.Object, "spec")["versions"] = versions[:1]
	}
	return crd
}

// The server moves what all versions share to the spec, and then wants schemas and selectable fields in the same place.
func TestCRDBySchemasComparesTheVersionsOfSelectableFields(t *testing.T) {
	t.Parallel()
	const (
		schema     = "schema: {openAPIV3Schema: {type: object, description: %s, properties: {size: {type: string}}}}"
		selectable = "selectableFields: [{jsonPath: .size}]"
	)
	for _, row := range []struct {
		description, selectable string
		isValid                 bool
	}{{"same", selectable, true}, {"other", "", true}, {"other", selectable, false}, {"same", "", false}} {
		first := fmt.Sprintf("{name: v1, served: true, storage: true, "+schema+", %s}", "same", selectable)
		second := fmt.Sprintf("{name: v2, served: true, storage: false, "+schema+", %s}", row.description, row.selectable)
		crd := build(t, widgets, "spec.versions=["+first+", "+second+"]")
		faults := validate.CRD(crd)
		assert.Equal(t, row.isValid, len(faults) == 0, row)
		assert.Equal(t, faults, validate.CRDBySchemas(crd, validate.IsValidSchema), row)
	}
}

func TestCRDBySchemasTakesAValidSchemaOnTrust(t *testing.T) {
	t.Parallel()
	crd := build(t, widgets, sizeOfV1+"default=0")
	assert.Empty(t, validate.CRDBySchemas(crd, func(map[string]any) bool { return true }))
	crd = withFirstVersion(build(t, widgets, sizeOfV1+"default=0", "spec.versions.0.selectableFields=[{jsonPath: .spec.size}]"))
	assert.Empty(t, validate.CRDBySchemas(crd, func(map[string]any) bool { return true }))
	assert.NotEmpty(t, validate.CRDBySchemas(crd, validate.IsValidSchema))
}

package validate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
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
	}
}

func TestCRDBySchemasTakesAValidSchemaOnTrust(t *testing.T) {
	t.Parallel()
	crd := build(t, widgets, sizeOfV1+"default=0", "spec.versions.0.selectableFields=[{jsonPath: .spec.size}]")
	assert.Empty(t, validate.CRDBySchemas(crd, func(map[string]any) bool { return true }))
	assert.NotEmpty(t, validate.CRDBySchemas(crd, validate.IsValidSchema))
}

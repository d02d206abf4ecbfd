package validate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	specOfV1Path = "spec.versions[0].schema.openAPIV3Schema.properties[spec]."
	anySchema    = "schema: {openAPIV3Schema: {type: object}}"
	sizeOfV1     = specOfV1 + "properties.size."
)

var crdCases = []twins{
	{"name", widgets, "spec.names.singular=thing", "spec.names.plural=things", "metadata.name"},
	{"scope", widgets, "spec.scope=Cluster", "spec.scope=Global", "spec.scope"},
	{"storage", widgets, "status.storedVersions=[v0]", "spec.versions.1.storage=true", "spec.versions"},
	{"type", widgets, sizeOfV1 + "maximum=9.5", sizeOfV1 + "maximum=high", specOfV1Path + "properties[size].maximum"},
	{"structural", widgets, sizeOfV1 + "unknown=1", sizeOfV1 + "type", specOfV1Path + "properties[size].type"},
	{"default", widgets, sizeOfV1 + "default=1", sizeOfV1 + "default=0", specOfV1Path + "properties[size].default"},
	{"description", widgets, sizeOfV1 + "description=a", sizeOfV1 + "anyOf=[{description: a}]", specOfV1Path + "properties[size].anyOf[0].description"},
	{"items", widgets, specOfV1 + "properties.tags.items.type=integer", specOfV1 + "properties.tags.items.type=text", specOfV1Path + "properties[tags].items.type"},
	{"rule", widgets, sizeOfV1 + "x-kubernetes-validations=[{rule: self > 0}]", sizeOfV1 + "x-kubernetes-validations=[{rule: slef > 0}]", specOfV1Path + "properties[size].x-kubernetes-validations[0].rule"},
	{"shared schema", widgets, "spec.versions=[{name: v1, storage: true, " + anySchema + "}]", "spec.versions=[{name: v1, storage: true, schema: {openAPIV3Schema: {}}}]", "spec.versions[0].schema.openAPIV3Schema.type"},
}

var crdChanges = []twins{
	{"scope", widgets, "spec.names.shortNames=[w]", "spec.scope=Cluster", "spec.scope"},
	{"kind", widgets, "spec.names.singular=gadget", "spec.names.kind=Gadget", "spec.names.kind"},
	{"stored version", widgets, "spec.versions=[{name: v1, storage: true, " + anySchema + "}]", "spec.versions=[{name: v1beta1, storage: true, " + anySchema + "}]", "spec.versions"},
}

func TestCRDRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	for _, c := range crdCases {
		t.Run(c.name, func(t *testing.T) { c.verify(t, validate.CRD) })
	}
}

func TestCRDOnlyWarnsOfRulesThatAnotherServerMayAccept(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"self.future()", "self.all(a, self.all(b, a.contains(b)))"} {
		faults := validate.CRD(build(t, widgets, specOfV1+`properties.tags.x-kubernetes-validations=[{rule: "`+rule+`"}]`))
		assert.NotEmpty(t, faults)
		assert.Empty(t, errorsOf(faults))
	}
}

func changeOfCRD(t *testing.T, o object.Object) []validate.Fault {
	return validate.CRDChange(o, build(t, widgets, "status.storedVersions=[v1]").Unstructured)
}

func TestCRDChangeRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	for _, c := range crdChanges {
		t.Run(c.name, func(t *testing.T) {
			c.verify(t, func(o object.Object) []validate.Fault { return changeOfCRD(t, o) })
		})
	}
}

func TestCRDChangeWarnsOfNarrowingButNotWidening(t *testing.T) {
	t.Parallel()
	const fields = specOfV1 + "properties."
	for _, c := range []struct{ wider, narrower, detail string }{
		{"spec.versions.1.deprecated", "spec.versions.1.served=false", "v1beta1 will no longer be served"},
		{fields + "more={type: string}", fields + "routes.items.properties.weight", "v1 removes: spec.routes[*].weight"},
		{sizeOfV1 + "type=number", sizeOfV1 + "type=string", "v1 changes the type of: spec.size"},
		{specOfV1 + "required=[size]", specOfV1 + "required=[size, id]", "v1 newly requires: spec.id"},
		{fields + "mode.enum=[fast, slow, idle]", fields + "mode.enum=[slow]", "v1 allows fewer values for: spec.mode"},
		{sizeOfV1 + "maximum=11", sizeOfV1 + "maximum=9", "v1 tightens the limits of: spec.size"},
		{sizeOfV1 + "minimum", sizeOfV1 + "minimum=2", "v1 tightens the limits of: spec.size"},
		{specOfV1 + "x-kubernetes-validations", sizeOfV1 + "x-kubernetes-validations=[{rule: self > 1}]", "v1 has new validation rules for: spec.size"},
		{fields + "source.x-kubernetes-preserve-unknown-fields=true", fields + "extra={type: object}", "v1 drops undeclared fields of: spec.extra"},
		{"", specOfV1 + "properties={}", "v1 removes: spec.class, spec.extra, spec.id and 11 more"},
	} {
		assert.Empty(t, changeOfCRD(t, build(t, widgets, c.wider)), c.wider)
		faults := changeOfCRD(t, build(t, widgets, c.narrower))
		require.Len(t, faults, 1, c.narrower)
		assert.Equal(t, c.detail, faults[0].Detail)
		assert.True(t, faults[0].Warning)
	}
}

func BenchmarkCRD(b *testing.B) {
	var edits []string
	for i := range 2000 {
		edits = append(edits, fmt.Sprintf("%sproperties.f%d={type: array, items: {type: object, properties: {a: {type: string}}}}", specOfV1, i))
	}
	crd := build(b, widgets, edits...)
	for b.Loop() {
		require.Empty(b, validate.CRD(crd))
	}
}

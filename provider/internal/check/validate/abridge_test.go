package validate

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func crdWith(t require.TestingT, schema string) object.Object {
	objects, err := object.Parse(object.Split("crd.yaml", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
 metadata: {name: as.example.com}, spec: {group: example.com, scope: Cluster, names: {plural: as, kind: A},
 versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: `+schema+`}}]}}`))
	require.NoError(t, err)
	return objects[0]
}

func TestAbridgingKeepsTheFirstOfAKindAndWhatIsReferredTo(t *testing.T) {
	t.Parallel()
	const (
		two  = "properties: {a: {type: string, description: one}, b: {type: string, description: two}}"
		one  = "properties: {a: {type: string, description: one}}"
		rule = "{type: string, x-kubernetes-validations: [{rule: 'true'}]}"
	)
	for name, row := range map[string]struct{ whole, want string }{
		"alike but for the description": {"{type: object, " + two + "}", "{type: object, " + one + "}"},
		"in items":                      {"{type: array, items: {" + two + "}}", "{type: array, items: {" + one + "}}"},
		"alike once abridged":           {"{properties: {a: {" + one + "}, b: {" + two + "}, c: {" + one + "}}}", "{properties: {a: {" + one + "}, b: {properties: {}}}}"},
		"not alike":                     {whole: "{properties: {a: {type: string}, b: {type: string, maxLength: 1}}}"},
		"with rules":                    {whole: "{properties: {a: " + rule + ", b: " + rule + "}}"},
		"under a rule":                  {whole: "{x-kubernetes-validations: [], " + two + "}"},
		"under a default":               {whole: "{default: {}, " + two + "}"},
		"a list's key":                  {whole: "{x-kubernetes-list-map-keys: [b], items: {" + two + "}}"},
		"the root's own fields":         {whole: "{properties: {a: {type: string}, kind: {type: string}}}"},
	} {
		whole := crdWith(t, row.whole)
		assert.Equal(t, crdWith(t, cmp.Or(row.want, row.whole)), abridged(whole), name)
		assert.Equal(t, crdWith(t, row.whole), whole, "%s: the CRD itself was changed", name)
	}
}

// Each of these is right in some places and wrong in others.
var additions = []string{
	"description: text", "description: 1", "default: {}", "default: {a: 1}", "default: x", "nullable: true", "required: [a]", "type: number", "other: 1",
	"additionalProperties: {type: string}", "additionalProperties: false", "oneOf: [{required: [b]}]", "allOf: [{properties: {b: {minLength: 1}}}]",
	"x-kubernetes-embedded-resource: true", "x-kubernetes-preserve-unknown-fields: true", "x-kubernetes-map-type: atomic", "x-kubernetes-list-type: set",
	"x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [b]", "x-kubernetes-validations: [{rule: self == oldSelf}]",
	"x-kubernetes-validations: [{rule: has(self.b)}]", "pattern: '('",
}

func TestAnAbridgedCRDHidesNoFault(t *testing.T) {
	t.Parallel()
	var schema func(t *rapid.T, addition string, depth int) string
	schema = func(t *rapid.T, addition string, depth int) string {
		text := "type: string"
		switch form := rapid.IntRange(0, min(3, 3*depth)).Draw(t, "form"); {
		case form == 1 && depth < 3:
			text = "type: array, items: " + schema(t, addition, depth-1)
		case form > 0 || depth == 3:
			third := rapid.SampledFrom([]string{"c", "kind", "metadata"}).Draw(t, "name")
			text = fmt.Sprintf("type: object, required: [b], properties: {a: %s, b: %s, %s: %s}",
				schema(t, addition, depth-1), schema(t, addition, depth-1), third, schema(t, addition, 0))
		}
		if rapid.IntRange(0, 5).Draw(t, "plain") == 5 {
			text += ", " + addition
		}
		return "{" + text + "}"
	}
	outcomes := map[bool]bool{}
	rapid.Check(t, func(t *rapid.T) {
		crd := crdWith(t, schema(t, rapid.SampledFrom(additions).Draw(t, "addition"), 3))
		faults := checkCRD(crd)
		require.Equal(t, len(faults) > 0, len(checkCRD(abridged(crd))) > 0, "%v", faults)
		outcomes[len(faults) > 0] = true
	})
	assert.Len(t, outcomes, 2, "the CRDs were all sound, or all faulty")
}

package validate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// CRDBySchemas has the result of CRD. It leaves the schemas, which are nearly all of the work, to isValid, which answers as
// IsValidSchema does and may remember its answers. A CRD with a fault is checked in one piece, for the server's own words.
func CRDBySchemas(o object.Object, isValid func(schema map[string]any) bool) []Fault {
	versions := object.Items(o.Object, "spec", "versions")
	// Whether the server allows selectable fields depends on whether the versions' whole schemas are equal, which no stub shows.
	isSelectable := func(version map[string]any) bool { return version["selectableFields"] != nil }
	if len(versions) > 1 && slices.ContainsFunc(versions, isSelectable) {
		return CRD(o)
	}
	isSuspect := func(version map[string]any) bool { return !isValid(SchemaOf(version)) }
	if len(CRD(withStubSchemas(o))) > 0 || slices.ContainsFunc(versions, isSuspect) {
		return CRD(o)
	}
	return nil
}

// SchemaOf returns the schema of an item of a CRD's spec.versions, or nil.
func SchemaOf(version map[string]any) map[string]any {
	return object.Field[map[string]any](version, "schema", "openAPIV3Schema")
}

// IsValidSchema reports that a schema draws no error or warning, whichever CRD has it.
func IsValidSchema(schema map[string]any) bool {
	checking <- struct{}{}
	defer func() { <-checking }()

	r := &report{of: object.Key{GroupKind: object.CRD}.Stub()}
	var external apiextensionsv1.JSONSchemaProps
	if r.decode(nil, schema, &external); len(r.faults) > 0 {
		return false
	}
	var props apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil) != nil {
		return false
	}
	return len(crdvalidation.ValidateCustomResourceDefinition(context.Background(), strictestCRD(&props))) == 0
}

// strictestCRD wraps a schema in a valid CRD. It has a status, with which the server allows less at the schema's root.
func strictestCRD(schema *apiextensions.JSONSchemaProps) *apiextensions.CustomResourceDefinition {
	return &apiextensions.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "things.example.com"},
		Spec: apiextensions.CustomResourceDefinitionSpec{
			Group:                 "example.com",
			Names:                 apiextensions.CustomResourceDefinitionNames{Plural: "things", Singular: "thing", Kind: "Thing", ListKind: "ThingList"},
			Scope:                 apiextensions.NamespaceScoped,
			Versions:              []apiextensions.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true}},
			Validation:            &apiextensions.CustomResourceValidation{OpenAPIV3Schema: schema},
			Subresources:          &apiextensions.CustomResourceSubresources{Status: &apiextensions.CustomResourceSubresourceStatus{}},
			PreserveUnknownFields: new(false),
		},
		Status: apiextensions.CustomResourceDefinitionStatus{StoredVersions: []string{"v1"}},
	}
}

// withStubSchemas returns a CRD whose schemas have only what the rest of it refers to: the types of its selectable fields.
func withStubSchemas(o object.Object) object.Object {
	versions := slices.Clone(object.Field[[]any](o.Object, "spec", "versions"))
	if len(versions) == 0 {
		return o
	}
	for i, item := range versions {
		version, _ := item.(map[string]any)
		if SchemaOf(version) == nil {
			continue
		}
		var names []string
		for _, selectable := range object.Items(version, "selectableFields") {
			names = append(names, strings.Split(object.Field[string](selectable, "jsonPath"), ".")...)
		}
		versions[i] = replaced(version, stubOf(SchemaOf(version), names), "schema", "openAPIV3Schema")
	}
	return object.Object{Unstructured: &unstructured.Unstructured{Object: replaced(o.Object, versions, "spec", "versions")}, Source: o.Source}
}

// stubOf keeps of a schema its type, and the stubs of the properties with some names.
func stubOf(schema map[string]any, names []string) map[string]any {
	properties := map[string]any{}
	for name, property := range object.Field[map[string]any](schema, "properties") {
		if inner, isMap := property.(map[string]any); isMap && slices.Contains(names, name) {
			properties[name] = stubOf(inner, names)
		}
	}
	return map[string]any{"type": schema["type"], "properties": properties}
}

// replaced returns fields with another value for a field of one of its maps, and shares the rest.
func replaced(fields map[string]any, value any, outer, name string) map[string]any {
	inner := maps.Clone(object.Field[map[string]any](fields, outer))
	inner[name] = value
	fields = maps.Clone(fields)
	fields[outer] = inner
	return fields
}

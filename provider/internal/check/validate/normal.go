package validate

import (
	"maps"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Normalized returns an object of a built-in kind in the form that the API server stores, so that two can be compared.
// A field that our types lack stays, since a newer server may know it.
func Normalized(o object.Object) object.Object {
	o = object.AsStored(o)
	defaulted := Defaulted(o)
	normal := defaulted.Object
	switch {
	case o.Kind() == object.CRD:
		normal = normalCRD(o)
	case o.Kind() == object.StatefulSet && defaulted.Unstructured != o.Unstructured:
		// The server adds these as it encodes.
		for _, claim := range object.Items(normal, "spec", "volumeClaimTemplates") {
			claim["apiVersion"], claim["kind"] = "v1", object.VolumeClaim.Kind
		}
	}
	content, _ := withUnknown(normal, o.Object).(map[string]any)
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

// normalCRD leaves the schemas in their unstructured form, since they may be megabytes long.
func normalCRD(o object.Object) map[string]any {
	var crd apiextensionsv1.CustomResourceDefinition
	content, versions := o.Object, object.Items(o.Object, "spec", "versions")
	if len(versions) == 0 || runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"spec": o.WithoutSchemas().Object["spec"]}, &crd) != nil {
		return content
	}
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
	normal, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd.Spec)
	if err != nil {
		return content
	}
	for i, version := range object.Items(normal, "versions") {
		version["schema"] = versions[i]["schema"]
	}
	content = maps.Clone(content)
	content["spec"] = normal
	return content
}

// withUnknown adds to normal what raw has and it lacks, but for the empty values that encoding leaves out.
func withUnknown(normal, raw any) any {
	switch fields := normal.(type) {
	case nil:
		if v := reflect.ValueOf(raw); raw == nil || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0 {
			return nil
		}
		return raw
	case map[string]any:
		given, _ := raw.(map[string]any)
		if reflect.ValueOf(fields).UnsafePointer() == reflect.ValueOf(given).UnsafePointer() {
			return fields
		}
		for name, value := range given {
			if merged := withUnknown(fields[name], value); merged != nil {
				fields[name] = merged
			}
		}
	case []any:
		if given, _ := raw.([]any); len(given) == len(fields) {
			for i := range fields {
				if _, isMap := fields[i].(map[string]any); isMap {
					withUnknown(fields[i], given[i])
				}
			}
		}
	}
	return normal
}

// Defaulted returns an object as admission sees it. One that Typed can't decode is returned as it is.
func Defaulted(o object.Object) object.Object {
	typed, _ := Typed(object.AsStored(o))
	if typed == nil {
		return o
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return o
	}
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: o.Source}
}

// Stored returns what the API server keeps of an object of a built-in kind, with its defaults. It is nil for another kind.
func Stored(o object.Object) map[string]any {
	switch {
	case o.Kind() == object.CRD:
		// Charts have fields of older versions of this kind, which the server drops.
		return normalCRD(o)
	case object.BuiltIn(o.Kind().Group) && o.Kind() != object.APIService:
		return Normalized(o).Object
	}
	return nil
}

package cluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
)

// Condition is something to wait for. The object is nil while it is absent.
type Condition func(object *unstructured.Unstructured) bool

// Exists is met by any object.
func Exists(object *unstructured.Unstructured) bool { return object != nil }

// Gone is met once the object is absent.
func Gone(object *unstructured.Unstructured) bool { return object == nil }

// Terminating is met while the object's deletion is under way.
func Terminating(object *unstructured.Unstructured) bool {
	return object != nil && object.GetDeletionTimestamp() != nil
}

// Has is met when the Field at path has the given value.
func Has(path, value string) Condition {
	return func(object *unstructured.Unstructured) bool { return object != nil && Field(object, path) == value }
}

// Is is met when a status condition, such as "Available", is true.
func Is(conditionType string) Condition {
	return Has(`.status.conditions[?(@.type=="`+conditionType+`")].status`, "True")
}

// Field returns the text at a JSONPath such as ".spec.replicas", or "" if the object or the field is absent.
// It panics if the path is malformed.
func Field(object *unstructured.Unstructured, path string) string {
	query := jsonpath.New(path).AllowMissingKeys(true)
	if err := query.Parse("{" + path + "}"); err != nil {
		panic(err)
	}
	var text strings.Builder
	if object == nil || query.Execute(&text, object.Object) != nil {
		return ""
	}
	return text.String()
}

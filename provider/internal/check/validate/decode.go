package validate

import (
	"encoding/base64"
	"encoding/json"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	reflected "sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const unknownField = "unknown field, which the API server will drop"

// decode fills out, a pointer to an API type, by the rules of the API server's JSON decoder. Unlike that decoder it
// reports every mismatch, with list indexes, and it shares strings with value instead of copying them.
func (r *report) decode(path *field.Path, value, out any) {
	r.fill(path, value, reflect.ValueOf(out).Elem())
}

func (r *report) fill(path *field.Path, value any, out reflect.Value) {
	if value == nil {
		return
	}
	var want string
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		r.fill(path, value, out.Elem())
	case reflect.Struct:
		want = r.fillStruct(path, value, out)
	case reflect.Map:
		want = r.fillMap(path, value, out)
	case reflect.Slice:
		want = r.fillSlice(path, value, out)
	default:
		want = fillScalar(value, out)
	}
	if want != "" {
		r.fail(path.String(), "must be %s, not %s%s", want, describe(value), r.quote(value))
	}
}

// fillStruct, like the other fill functions, returns what the value should have been, or "" if it fits.
func (r *report) fillStruct(path *field.Path, value any, out reflect.Value) string {
	entries, isMap := value.(map[string]any)
	// The two schema unions would parse their JSON again at each level of nesting, which is slow for a large CRD.
	switch target := out.Addr().Interface().(type) {
	case *apiextensionsv1.JSONSchemaPropsOrArray:
		if isMap {
			r.decode(path, value, &target.Schema)
		} else if _, isList := value.([]any); isList {
			r.decode(path, value, &target.JSONSchemas)
		}
		return ""
	case *apiextensionsv1.JSONSchemaPropsOrBool:
		if allows, isBool := value.(bool); isBool {
			target.Allows = allows
		} else {
			target.Allows = true
			r.decode(path, value, &target.Schema)
		}
		return ""
	case json.Unmarshaler:
		return unmarshal(value, target)
	}
	if !isMap {
		return "a map"
	}
	fields := reflected.TypeReflectEntryOf(out.Type()).Fields()
	for name, entry := range entries {
		if known := fields[name]; known != nil {
			r.fill(path.Child(name), entry, known.GetFrom(out))
		} else {
			r.warn(path.Child(name).String(), unknownField)
		}
	}
	return ""
}

func (r *report) fillMap(path *field.Path, value any, out reflect.Value) string {
	entries, ok := value.(map[string]any)
	if !ok {
		return "a map"
	}
	out.Set(reflect.MakeMapWithSize(out.Type(), len(entries)))
	key, element := reflect.New(out.Type().Key()).Elem(), reflect.New(out.Type().Elem()).Elem()
	for name, entry := range entries {
		key.SetString(name)
		element.SetZero()
		r.fill(path.Key(name), entry, element)
		out.SetMapIndex(key, element)
	}
	return ""
}

func (r *report) fillSlice(path *field.Path, value any, out reflect.Value) string {
	items, isList := value.([]any)
	if !isList && out.Type().Elem().Kind() == reflect.Uint8 {
		text, isString := value.(string)
		data, err := base64.StdEncoding.DecodeString(text)
		if !isString || err != nil {
			return "base64 text"
		}
		out.SetBytes(data)
		return ""
	}
	if !isList {
		return "a list"
	}
	out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	for i, item := range items {
		r.fill(path.Index(i), item, out.Index(i))
	}
	return ""
}

func fillScalar(value any, out reflect.Value) string {
	// Sending it in JSON turns 3.0 into 3.
	in := reflect.ValueOf(object.WithIntegers(value))
	switch {
	case out.Kind() == reflect.String && in.Kind() != reflect.String:
		return "a string"
	case out.Kind() == reflect.Bool && in.Kind() != reflect.Bool:
		return "true or false"
	case out.CanFloat() && !in.CanFloat() && !in.CanInt():
		return "a number"
	case (out.CanInt() || out.CanUint()) && !in.CanInt():
		return "an integer"
	case out.CanInt() && out.OverflowInt(in.Int()):
		return "an integer that fits in 32 bits"
	}
	out.Set(in.Convert(out.Type()))
	return ""
}

// unmarshal fills a type that has its own JSON form. Its error is not passed on, because it may quote a secret.
func unmarshal(value any, target json.Unmarshaler) string {
	if data, err := json.Marshal(value); err == nil && target.UnmarshalJSON(data) == nil {
		return ""
	}
	switch target.(type) {
	case *resource.Quantity:
		return "a quantity such as 500m or 2Gi"
	case *intstr.IntOrString:
		return "an integer or a string"
	case *metav1.Time, *metav1.MicroTime:
		return "an RFC 3339 time"
	}
	return "a valid " + reflect.TypeOf(target).Elem().Name()
}

func describe(value any) string {
	switch value.(type) {
	case string:
		return "the string"
	case bool:
		return "the boolean"
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	}
	return "the number"
}

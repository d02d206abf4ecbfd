package shape

import (
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

// fieldKinds holds what Kubernetes' built-in objects take in the fields of each name, such as an integer in `replicas`.
var fieldKinds = sync.OnceValue(func() map[string]kinds {
	byName := map[string]kinds{}
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if seen[t] || t.Kind() != reflect.Struct {
			return
		}
		seen[t] = true
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				byName[name] |= kindsOfType(field.Type)
			}
			visit(field.Type)
		}
	}
	for _, t := range scheme.Scheme.AllKnownTypes() {
		visit(t)
	}
	return byName
})

func kindsOfType(t reflect.Type) kinds {
	switch t {
	case reflect.TypeFor[intstr.IntOrString]():
		return texts | integers
	case reflect.TypeFor[resource.Quantity]():
		return texts | numbers
	case reflect.TypeFor[[]byte]():
		return texts
	}
	switch t.Kind() {
	case reflect.Pointer:
		return kindsOfType(t.Elem())
	case reflect.String:
		return texts
	case reflect.Bool:
		return booleans
	case reflect.Int32, reflect.Int64:
		return integers
	case reflect.Slice:
		return lists
	case reflect.Map, reflect.Struct:
		return mappings
	}
	return anything
}

package shape

import (
	"cmp"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
)

// fieldKinds returns what a field takes in a built-in kind of object, such as an integer in a Service's `port`. Other
// objects mostly use a name as the built-in ones do. It returns none for a name that no built-in object has.
func fieldKinds(kind, field string) kinds {
	return cmp.Or(builtInFields()[kind][field], builtInFields()[""][field], resourceFields[field])
}

// resourceFields holds the keys of a ResourceList, which is a map and so has no fields to reflect on.
var resourceFields = map[string]kinds{
	string(corev1.ResourceCPU): texts | numbers, string(corev1.ResourceMemory): texts | numbers,
}

// builtInFields holds the fields by the kind of their object, and all of them under "".
var builtInFields = sync.OnceValue(func() map[string]map[string]kinds {
	types := map[string][]reflect.Type{}
	for name, t := range scheme.Scheme.AllKnownTypes() {
		types[name.Kind] = append(types[name.Kind], t)
		types[""] = append(types[""], t)
	}
	byKind := map[string]map[string]kinds{}
	for kind, versions := range types {
		if !strings.HasSuffix(kind, "List") {
			byKind[kind] = fieldsOf(versions)
		}
	}
	return byKind
})

// fieldsOf returns what the fields of each name take, at any depth in some types.
func fieldsOf(types []reflect.Type) map[string]kinds {
	byName := map[string]kinds{}
	seen := sets.New[reflect.Type]()
	plainTexts := sets.New[string]()
	for i := 0; i < len(types); i++ {
		t := types[i]
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if seen.Has(t) || t.Kind() != reflect.Struct {
			continue
		}
		seen.Insert(t)
		for field := range t.Fields() {
			types = append(types, field.Type)
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			taken := kindsOfType(field.Type)
			byName[name] |= taken
			if taken == texts {
				plainTexts.Insert(name)
			}
		}
	}
	// A name such as `value` is a string nearly everywhere, and must not pass for an int-or-string.
	for name := range plainTexts {
		byName[name] &^= numbers
	}
	delete(byName, "")
	return byName
}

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

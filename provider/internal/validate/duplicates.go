package validate

import (
	"reflect"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Duplicates reports each object whose key an earlier one has: an identical copy is a warning, any other an error.
func Duplicates(objects []object.Object) []Fault {
	var faults []Fault
	seen := make(map[object.Key]object.Object, len(objects))
	for _, o := range objects {
		key := o.Key()
		if key.Name == "" { // The server will generate a name.
			continue
		}
		first, repeated := seen[key]
		if !repeated {
			seen[key] = o
			continue
		}
		r := &report{of: o}
		if reflect.DeepEqual(first.Object, o.Object) {
			r.warn("", "is also defined, identically, in %s", first.Source)
		} else {
			r.fail("", "is also defined, differently, in %s; remove or rename one of them", first.Source)
		}
		faults = append(faults, r.faults...)
	}
	return faults
}

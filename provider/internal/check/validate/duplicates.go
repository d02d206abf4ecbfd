package validate

import (
	"fmt"
	"reflect"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Duplicates reports each object whose key an earlier one has. As in Helm, an upgrade lets the last copy win,
// and an install fails on one that differs.
func Duplicates(objects []object.Object, install bool) []Fault {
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
		switch {
		case reflect.DeepEqual(first.Object, o.Object):
			r.warn("", "is also defined, identically, in %s", first.Source)
		case install:
			r.fail("", "is also defined, differently, in %s; remove or rename one of them", first.Source)
		default:
			r.warn("", "is also defined, differently, in %s; this last copy wins, and a new install would fail", first.Source)
		}
		faults = append(faults, r.faults...)
	}
	return faults
}

// NodePorts reports each node port that an earlier Service has taken. The server hands out a number once, for all protocols.
func NodePorts(objects []object.Object) (faults []Fault) {
	holders := map[int64]object.Key{}
	for _, service := range object.OfKind(objects, object.Service) {
		if kind := object.Field[string](service.Object, "spec", "type"); kind != "NodePort" && kind != "LoadBalancer" {
			continue
		}
		r := &report{of: service}
		for i, port := range object.Items(service.Object, "spec", "ports") {
			number := object.Field[int64](port, "nodePort")
			if holder, taken := holders[number]; !taken {
				holders[number] = service.Key()
			} else if number != 0 && holder != service.Key() {
				r.fail(fmt.Sprintf("spec.ports[%d].nodePort", i), "is also a node port of %s", holder)
			}
		}
		faults = append(faults, r.faults...)
	}
	return faults
}

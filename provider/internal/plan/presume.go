package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Presumed returns an update as it would be if its object, which could not be read, were as the state has it.
// ok is false if the object was read, or if the state doesn't know it either.
func (s Step) Presumed() (_ Step, ok bool) {
	if s.presume == nil {
		return s, false
	}
	return s.presume(s), true
}

func (w writer) presuming(update Step) func(Step) Step {
	deployed, isKnown := w.Presumed[update.Key()]
	if !isKnown || update.Live.Whole() != nil {
		return nil
	}
	return func(s Step) Step {
		s.Live = Live{Object: inUse(w.stamp(deployed), s.Declared)}
		s.merging.Before = []object.Object{deployed}
		s.merging.Inherits = 0
		s.merging.Judge = w.judge(s)
		return s
	}
}

// inUse returns an object as the cluster has it some time after its creation. Where the cluster had the choice, it is taken
// to have chosen what the next form asks for.
func inUse(before, next object.Object) *unstructured.Unstructured {
	before = object.Object{Unstructured: before.DeepCopy()}
	spec := object.Field[map[string]any](before.Object, "spec")
	if before.Kind() == object.Service && spec != nil {
		for _, name := range []string{"clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort"} {
			wanted := object.Field[any](next.Object, "spec", name)
			isOpen := spec[name] == nil || spec[name] == ""
			if isOpen && wanted != nil && !isHeadless(wanted) {
				spec[name] = wanted
			}
		}
	}
	stored := validate.Created(before).Unstructured
	if before.Kind() == object.CRD {
		return object.Established(stored)
	}
	if before.Kind() == object.VolumeClaim {
		// Only a bound claim may grow.
		stored.Object["status"] = map[string]any{"phase": "Bound", "capacity": object.Field[any](stored.Object, "spec", "resources", "requests")}
	}
	return stored
}

func isHeadless(address any) bool {
	if addresses, _ := address.([]any); len(addresses) > 0 {
		address = addresses[0]
	}
	return address == "None"
}

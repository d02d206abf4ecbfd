package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var ingress = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}

// Allocation is something that only one object may have at a time. One of its fields is set.
type Allocation struct {
	NodePort  int64
	ClusterIP string
	// Route is the host and the path of an Ingress. Kubernetes lets two have the same, but a controller's webhook may not.
	Route string
}

func (a Allocation) String() string {
	switch {
	case a.NodePort != 0:
		return fmt.Sprint("the node port ", a.NodePort)
	case a.ClusterIP != "":
		return "the address " + a.ClusterIP
	}
	return "the route " + a.Route
}

// AllocationsOf returns those that an object names.
func AllocationsOf(o object.Object) (all []Allocation) {
	visitAllocations(o, func(a Allocation, _ func()) {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	})
	return all
}

// WithoutAllocations returns a copy of an object that asks for none of some allocations, and is otherwise as valid. It is for dry runs.
func WithoutAllocations(o object.Object, taken []Allocation) object.Object {
	o.Unstructured = o.DeepCopy()
	visitAllocations(o, func(a Allocation, giveUp func()) {
		if slices.Contains(taken, a) {
			giveUp()
		}
	})
	return o
}

// visitAllocations passes on each with a function that takes it out of the object.
func visitAllocations(o object.Object, visit func(a Allocation, giveUp func())) {
	switch spec := object.Field[map[string]any](o.Object, "spec"); o.Kind() {
	case object.Service:
		visitService(spec, visit)
	case ingress:
		for _, rule := range object.Items(spec, "rules") {
			for _, path := range object.Items(rule, "http", "paths") {
				prefix := cmp.Or(object.Field[string](path, "path"), "/")
				visit(Allocation{Route: object.Field[string](rule, "host") + prefix}, func() { path["path"] = "/helmchain-dry-run" + prefix })
			}
		}
	}
}

func visitService(spec map[string]any, visit func(Allocation, func())) {
	nodePort := func(in map[string]any, field string) {
		if number := object.Field[int64](in, field); number != 0 {
			visit(Allocation{NodePort: number}, func() { delete(in, field) })
		}
	}
	for _, port := range object.Items(spec, "ports") {
		nodePort(port, "nodePort")
	}
	nodePort(spec, "healthCheckNodePort")
	for _, item := range append(slices.Clip(object.Field[[]any](spec, "clusterIPs")), spec["clusterIP"]) {
		if address, _ := item.(string); address != "" && address != corev1.ClusterIPNone {
			visit(Allocation{ClusterIP: address}, func() {
				delete(spec, "clusterIP")
				delete(spec, "clusterIPs")
			})
		}
	}
}

// keptByServer returns the allocations that an update to an object leaves it with. The server drops those that a Service's type has no use for.
func keptByServer(o object.Object) []Allocation {
	spec := object.Field[map[string]any](o.Object, "spec")
	kind := corev1.ServiceType(object.Field[string](spec, "type"))
	checksHealth := kind == corev1.ServiceTypeLoadBalancer && spec["externalTrafficPolicy"] == string(corev1.ServiceExternalTrafficPolicyLocal)
	return slices.DeleteFunc(AllocationsOf(o), func(a Allocation) bool {
		switch {
		case a.ClusterIP != "":
			return kind == corev1.ServiceTypeExternalName
		case a.NodePort == 0:
			return false
		case a.NodePort == object.Field[int64](spec, "healthCheckNodePort"):
			return !checksHealth
		}
		return kind != corev1.ServiceTypeNodePort && kind != corev1.ServiceTypeLoadBalancer
	})
}

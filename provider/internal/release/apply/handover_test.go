package apply

import (
	"fmt"
	"slices"
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func exposed(name string, port int) object.Object {
	return manifest("v1 Service ns/"+name, fmt.Sprintf("spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}", port))
}

func routed(name string) object.Object {
	return manifest("networking.k8s.io/v1 Ingress ns/"+name, "spec: {rules: [{host: shop.example.com, http: {paths: [{path: /}]}}]}")
}

// exclusive has the server refuse a write that asks for what another of some objects has.
func exclusive(holders ...object.Object) script {
	return func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.Verb != "create" && r.Verb != "patch" {
				return nil
			}
			sent := r.Key.Stub()
			sent.Object["spec"] = clustertest.Object(`{"kind": "Any", ` + string(r.Body[1:])).Object["spec"]
			isWanted := func(a plan.Allocation) bool { return slices.Contains(plan.AllocationsOf(sent), a) }
			for _, key := range object.Keys(holders) {
				if stored := s.Get(key); stored != nil && key != r.Key && slices.ContainsFunc(plan.AllocationsOf(object.Object{Unstructured: stored}), isWanted) {
					return invalid
				}
			}
			return nil
		})
	}
}

func TestAnAllocationPassesFromOneObjectToAnother(t *testing.T) {
	a, b := exposed("a", 30001), exposed("b", 30002)
	upgrade := func(was, is []object.Object, meanwhile script, writes ...string) scenario {
		return scenario{history: deployed(was), manifest: is, meanwhile: all(exclusive(slices.Concat(was, is)...), meanwhile), writes: writes}
	}
	renamed := objects(exposed("b", 30001))
	refused := upgrade(objects(a), renamed, failing("dry-run create Service ns/b", clustertest.Always, forbidden))
	refused.err = "applying Service ns/b.*is invalid"
	kept := upgrade(objects(a.Keeping()), renamed, nil)
	kept.err = refused.err
	lagging := justBefore("delete Service ns/a", failing("create Service ns/b", 3, invalid))
	// The custom resource's finalizer may need anything else that goes, so an atomic upgrade holds back the whole prune.
	heldBack := upgrade(objects(a, finalized(widget)), renamed, justBefore("delete Widget ns/widget", later(removing(widget))),
		"delete Service a", "create Service b", "delete Widget widget")
	heldBack.others = objects(crd)
	heldBack.policy = plan.Policy{Atomic: true, Consent: plan.Consent{All: true}}
	run(t, map[string]scenario{
		"in an atomic upgrade that drops data": heldBack,
		"a renamed Service":                    upgrade(objects(a), renamed, nil, "delete Service a", "create Service b"),
		"whose port is freed a little late":    upgrade(objects(a), renamed, lagging, "delete Service a", "create Service b"),
		"or that has another fault":            refused,
		"or that is to be kept":                kept,
		"one that has another port":            upgrade(objects(a), objects(b), nil, "create Service b", "delete Service a"),
		"between two that stay":                upgrade(objects(a, b), objects(exposed("a", 30002), exposed("b", 30003)), nil, "patch Service b", "patch Service a"),
		"a swap": upgrade(objects(a, b), objects(exposed("a", 30002), exposed("b", 30001)), nil,
			"patch Service b", "patch Service a", "patch Service a + patch Service b"),
		"a route that a webhook guards": upgrade(objects(routed("a")), objects(routed("b")), nil, "delete Ingress a", "create Ingress b"),
		"a route that two may have": {
			history: deployed(objects(routed("a"))), manifest: objects(routed("b")), writes: []string{"create Ingress b", "delete Ingress a"},
		},
	})
}

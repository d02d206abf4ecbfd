package review

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

var (
	ingress       = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	networkPolicy = schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
)

const gatewayGroup = "gateway.networking.k8s.io"

func (r riskFinder) exposed(entries []*entry) []Risk {
	var said grouping[*entry]
	for _, e := range entries {
		isPruned := e.step.Action == plan.Delete && r.Change.Request.Operation != plan.Uninstall
		if isPruned && e.step.Kind() == networkPolicy {
			said.add("is removed", e)
		}
		if e.after != nil {
			said.add(exposure(e), e)
		}
	}
	return r.alike(Exposure, said, r.isRoutineExposure)
}

// openings are the ways in from outside the cluster.
func openings(kind schema.GroupKind, content map[string]any) traits {
	t := traits{}
	spec := object.Field[map[string]any](content, "spec")
	for _, container := range object.Containers(object.PodSpec(kind, content)) {
		for _, port := range object.Items(container, "ports") {
			if port["hostPort"] != nil && !is(port, "hostPort", 0) {
				t.add("hostPort", "", port["hostPort"])
			}
		}
	}
	switch {
	case kind == object.Service:
		for _, port := range object.Items(spec, "ports") {
			if is(spec, "type", "NodePort") || is(spec, "type", "LoadBalancer") {
				t.add(fmt.Sprint("a ", diff.Plain(spec["type"]), " on port"), "", port["port"])
			}
			for _, address := range object.Field[[]any](spec, "externalIPs") {
				t.add("the address", "", address, ":", port["port"])
			}
		}
	case kind == ingress:
		for _, rule := range object.Items(spec, "rules") {
			for _, path := range object.Items(rule, "http", "paths") {
				t.add("the URL", "", orElse(rule["host"], "*"), orElse(path["path"], "/"))
			}
		}
		if spec["defaultBackend"] != nil {
			t.add("a default backend", "")
		}
	case kind == networkPolicy:
		for _, rule := range object.Items(spec, "ingress") {
			if len(object.Items(rule, "from"))+len(object.Items(rule, "ports")) == 0 {
				t.add("its pods to all", "")
			}
		}
	case kind.Group == gatewayGroup:
		for _, listener := range object.Items(spec, "listeners") {
			t.add("the listener", "", orElse(listener["hostname"], "*"), ":", listener["port"])
		}
		for _, parent := range object.Items(spec, "parentRefs") {
			hosts := object.Field[[]any](spec, "hostnames")
			if len(hosts) == 0 {
				hosts = []any{"*"}
			}
			for _, host := range hosts {
				t.add("the host", "", host, " through ", parent["name"])
			}
		}
	}
	return t
}

func orElse(value, otherwise any) any {
	if value == nil {
		return otherwise
	}
	return value
}

// exposure words how an object lets in more than it did.
func exposure(e *entry) string {
	kind := e.step.Kind()
	var parts []string
	if opened := openings(kind, e.after).beyond(openings(kind, e.before)); opened != "" {
		parts = append(parts, "opens "+opened)
	}
	wasBalanced := kind == object.Service && is(object.Field[map[string]any](e.before, "spec"), "type", "LoadBalancer")
	isBalanced := wasBalanced && is(object.Field[map[string]any](e.after, "spec"), "type", "LoadBalancer")
	ranges := func(content map[string]any) int {
		return len(object.Field[[]any](content, "spec", "loadBalancerSourceRanges"))
	}
	for _, edit := range e.Edits {
		switch {
		case isBalanced && edit.Path == "spec.loadBalancerSourceRanges" && ranges(e.after) == 0:
			parts = append(parts, "accepts any source address")
		case isBalanced && edit.Path == "spec.loadBalancerSourceRanges" && ranges(e.before) > 0 && len(edit.Added) > 0 && !edit.Reordered:
			parts = append(parts, "accepts "+joinValues(edit.Added, ", "))
		case isBalanced && strings.HasPrefix(edit.Path, "metadata.annotations"):
			// They say whether a cloud's load balancer is internal.
			parts = append(parts, "changes the annotations of its load balancer")
		case kind == ingress && strings.HasPrefix(edit.Path, "spec.ingressClassName"):
			parts = append(parts, "moves to another class")
		case kind == networkPolicy && strings.HasPrefix(edit.Path, "spec"):
			parts = append(parts, "has other rules")
		}
	}
	return strings.Join(slices.Compact(parts), "; ")
}

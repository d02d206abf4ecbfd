// Package nodefit says why a pod fits none of a cluster's nodes, even if they were empty and healthy. It is pure.
package nodefit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Misfit is the first of a pod's demands that leaves it no node.
type Misfit struct {
	// Demand names it, and Fields are those of the pod's spec that make it, without the names of list items.
	Demand string
	Fields []string
	// Detail quotes the pod's values.
	Detail string
	// IsSize says that the pod has nodes to go to, which are too small.
	IsSize bool
}

// A filter is one kind of demand.
type filter struct {
	Misfit
	fits func(*corev1.Pod, *corev1.Node) bool
	// explain is given the nodes that the earlier filters have left.
	explain func(*corev1.Pod, []*corev1.Node) string
}

var filters = []filter{
	{Misfit{Demand: "nodeName", Fields: []string{"nodeName"}}, hasName, explainName},
	{Misfit{Demand: "nodeSelector", Fields: []string{"nodeSelector"}}, hasLabels, explainLabels},
	{Misfit{Demand: "node affinity", Fields: []string{"affinity.nodeAffinity"}}, hasAffinity, explainAffinity},
	{Misfit{Demand: "tolerations", Fields: []string{"tolerations"}}, isTolerated, explainTaints},
	{Misfit{Demand: "requests", Fields: []string{"containers.resources", "initContainers.resources", "resources"}, IsSize: true}, hasRoom, explainRoom},
}

// Find returns nil if a node fits. There must be at least one.
func Find(pod *corev1.Pod, nodes []*corev1.Node) *Misfit {
	fitsAll := func(node *corev1.Node) bool {
		return !slices.ContainsFunc(filters, func(f filter) bool { return !f.fits(pod, node) })
	}
	if slices.ContainsFunc(nodes, fitsAll) {
		return nil
	}
	var earlier []string
	for _, f := range filters {
		left := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return !f.fits(pod, node) })
		if len(left) == 0 {
			f.Detail = f.explain(pod, nodes)
			if len(earlier) > 0 {
				f.Detail = "of the nodes that suit its " + strings.Join(earlier, " and ") + ", " + f.Detail
			}
			return &f.Misfit
		}
		if len(left) < len(nodes) {
			earlier = append(earlier, f.Demand)
		}
		nodes = left
	}
	return nil
}

// IsChoosy reports a pod that asks for certain nodes, beyond that they run Linux.
func IsChoosy(pod map[string]any) bool {
	selector := maps.Clone(object.Field[map[string]any](pod, "nodeSelector"))
	maps.DeleteFunc(selector, func(label string, value any) bool { return label == corev1.LabelOSStable && value == "linux" })
	required := object.Field[any](pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	return len(selector) > 0 || required != nil || object.Field[string](pod, "nodeName") != ""
}

func hasName(pod *corev1.Pod, node *corev1.Node) bool {
	return pod.Spec.NodeName == "" || pod.Spec.NodeName == node.Name
}

func explainName(pod *corev1.Pod, _ []*corev1.Node) string {
	return "none is named " + pod.Spec.NodeName
}

func hasLabels(pod *corev1.Pod, node *corev1.Node) bool {
	matches, _ := nodeaffinity.NewRequiredNodeAffinity(pod.Spec.NodeSelector, nil).Match(node)
	return matches
}

// explainLabels names a label that no node has, with the values that they do have for it.
func explainLabels(pod *corev1.Pod, nodes []*corev1.Node) string {
	for _, label := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		values := map[string]bool{}
		for _, node := range nodes {
			if value, has := node.Labels[label]; has {
				values[value] = true
			}
		}
		switch wanted := pod.Spec.NodeSelector[label]; {
		case len(values) == 0:
			return fmt.Sprintf("none has the label %s=%s", label, wanted)
		case !values[wanted]:
			return fmt.Sprintf("none has the label %s=%s, only %s", label, wanted, log.Some(slices.Sorted(maps.Keys(values)), 3))
		}
	}
	return "none has all of " + labels.Set(pod.Spec.NodeSelector).String()
}

func hasAffinity(pod *corev1.Pod, node *corev1.Node) bool {
	// To the scheduler too, a term that doesn't parse matches nothing.
	matches, _ := nodeaffinity.NewRequiredNodeAffinity(nil, pod.Spec.Affinity).Match(node)
	return matches
}

func explainAffinity(pod *corev1.Pod, _ []*corev1.Node) string {
	var terms []string
	for _, term := range pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		var parts []string
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s %s %v", r.Key, r.Operator, r.Values), " []"))
		}
		terms = append(terms, "("+strings.Join(parts, " and ")+")")
	}
	return "none matches " + strings.Join(terms, " or ")
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resource.PodRequests(pod, resource.PodResourcesOptions{})
}

// lacking returns the resources of which a node has too little. One that has just registered has not said yet what it has.
func lacking(requests corev1.ResourceList, node *corev1.Node) (names []corev1.ResourceName) {
	for name, amount := range requests {
		if len(node.Status.Allocatable) > 0 && amount.Cmp(node.Status.Allocatable[name]) > 0 {
			names = append(names, name)
		}
	}
	return names
}

func hasRoom(pod *corev1.Pod, node *corev1.Node) bool {
	return len(lacking(requestsOf(pod), node)) == 0
}

// explainRoom names a request that is too large for every node, or else those that no node meets together.
func explainRoom(pod *corev1.Pod, nodes []*corev1.Node) string {
	requests := requestsOf(pod)
	var together []string
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		bySize := func(a, b *corev1.Node) int { return new(a.Status.Allocatable[name]).Cmp(b.Status.Allocatable[name]) }
		wanted := requests[name]
		most := slices.MaxFunc(nodes, bySize).Status.Allocatable[name]
		switch {
		case wanted.Cmp(most) <= 0:
			together = append(together, fmt.Sprintf("%s of %s", &wanted, name))
		case most.IsZero():
			return fmt.Sprintf("none has any %s", name)
		default:
			return fmt.Sprintf("none has %s of %s allocatable, only up to %s", &wanted, name, &most)
		}
	}
	return "none has " + strings.Join(together, " and ") + " together"
}

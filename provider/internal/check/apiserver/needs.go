package apiserver

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// companions are the kinds that pick their pods by labels, and that a policy engine may demand beside a workload.
var companions = []schema.GroupKind{{Group: "policy", Kind: "PodDisruptionBudget"}, {Group: "networking.k8s.io", Kind: "NetworkPolicy"}}

// mayBeWebhooks is isWebhooks, but for an operator's too, which words its refusals as the server does.
func mayBeWebhooks(o object.Object, a answer) bool {
	return a.isWebhooks() || !object.BuiltIn(o.Kind().Group)
}

// mayLookUp reports an object that a refused one names, and whose absence may be the cause.
func mayLookUp(key object.Key, o object.Object, a answer) bool {
	switch {
	case !mayBeWebhooks(o, a):
		// The server's own plugins look for classes.
		return key.Namespace == "" && slices.Contains(object.Needs(o), key)
	case inAnotherNamespace(key, o), key.Group == object.Role.Group:
		// A chart's roles are named as its other objects are, and only a binding refers to one.
		return false
	case a.bare.Unstructured != nil:
		return refersTo(a.bare, key.Name)
	}
	return refersTo(o, key.Name)
}

// withoutReferences returns a workload that names no account, Service, configuration or claim. It is empty for a Pod, for
// any other object, and for one that names none.
func withoutReferences(workload object.Object) object.Object {
	bare := object.Object{Unstructured: workload.DeepCopy()}
	pod := object.PodSpec(bare.Kind(), bare.Object)
	if pod == nil || bare.Kind() == object.Pod {
		return object.Object{}
	}
	unstructured.RemoveNestedField(bare.Object, "spec", "serviceName")
	for _, field := range []string{"serviceAccountName", "serviceAccount", "imagePullSecrets", "priorityClassName"} {
		delete(pod, field)
	}
	for _, volume := range object.Items(pod, "volumes") {
		for _, source := range []string{"configMap", "secret", "projected", "persistentVolumeClaim"} {
			if volume[source] != nil {
				delete(volume, source)
				volume["emptyDir"] = map[string]any{}
			}
		}
	}
	for _, container := range object.Containers(pod) {
		delete(container, "envFrom")
		for _, variable := range object.Items(container, "env") {
			delete(variable, "valueFrom")
		}
	}
	if tree.Equal(bare.Object, workload.Object) {
		return object.Object{}
	}
	return bare
}

// mayNeed reports whether admission may look for an earlier object of the chart when it judges one that doesn't name it.
func mayNeed(o, earlier object.Object) bool {
	if group := earlier.Kind().Group; !object.BuiltIn(group) {
		// An operator's kinds build on each other, and a policy engine's exception names what it is for.
		return group == o.Kind().Group && earlier.Kind() != o.Kind() || refersTo(earlier, o.GetName())
	}
	hasPods := object.PodSpec(o.Kind(), o.Object) != nil
	return hasPods && slices.Contains(companions, earlier.Kind()) && earlier.GetNamespace() == o.GetNamespace()
}

// refersTo reports whether an object has a name, perhaps after its namespace, where it may stand for another object.
func refersTo(o object.Object, name string) bool {
	content := maps.Clone(o.Object)
	annotations := maps.Clone(object.Field[map[string]any](content, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return strings.HasPrefix(key, "meta.helm.sh/") })
	content["metadata"] = annotations
	return tree.HasText(content, func(keys []string, text string) bool {
		return (text == name || strings.HasSuffix(text, "/"+name)) && !isOwnName(keys)
	})
}

// Charts give one name to their objects, their labels and their containers alike.
var (
	ownFields  = []string{"labels", "matchLabels", "selector", "image"}
	namedLists = []string{"containers", "initContainers", "ports", "env", "volumes", "volumeMounts"}
)

func isOwnName(keys []string) bool {
	last := len(keys) - 1
	isItemsName := last > 0 && keys[last] == "name" && slices.Contains(namedLists, keys[last-1])
	return isItemsName || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(ownFields, key) })
}

package admission

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// filled returns a copy of a mutated object with all that the server adds before a validating policy sees it.
func (r *request) filled(o object.Object, choices validate.Choices) object.Object {
	live := r.Old
	if live != nil && live.GetResourceVersion() == "" {
		// It stands in for one that could not be read, so the object lacks what its creation gave it.
		live = nil
	}
	o = validate.Prepared(o, live)
	validate.Allocate(o, live, choices)
	if live != nil {
		return o
	}
	if finalizer, isProtected := protections[o.Kind().String()]; isProtected && !slices.Contains(o.GetFinalizers(), finalizer) {
		o.SetFinalizers(append(o.GetFinalizers(), finalizer))
	}
	if pod := object.Field[map[string]any](o.Object, "spec"); o.Kind() == object.Pod && pod != nil {
		addDefaultTolerations(pod)
		r.addToken(pod)
		r.addPriority(pod, choices)
		r.addRuntimeClass(pod)
	}
	return o
}

// protections holds the finalizers of the StorageObjectInUseProtection plugin, by kind.
var protections = map[string]string{
	object.VolumeClaim.String():            "kubernetes.io/pvc-protection",
	object.Volume.String():                 "kubernetes.io/pv-protection",
	"VolumeAttributesClass.storage.k8s.io": "kubernetes.io/vac-protection",
}

func addItem(fields map[string]any, list string, item any) {
	fields[list] = append(object.Field[[]any](fields, list), item)
}

// addDefaultTolerations is the DefaultTolerationSeconds plugin.
func addDefaultTolerations(pod map[string]any) {
	const noExecute = string(corev1.TaintEffectNoExecute)
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(toleration map[string]any) bool {
			return slices.Contains([]string{taint, ""}, object.Field[string](toleration, "key")) &&
				slices.Contains([]string{noExecute, ""}, object.Field[string](toleration, "effect"))
		}
		if !slices.ContainsFunc(object.Items(pod, "tolerations"), covers) {
			addItem(pod, "tolerations", map[string]any{"key": taint, "operator": "Exists", "effect": noExecute, "tolerationSeconds": int64(300)})
		}
	}
}

// addToken is the ServiceAccount plugin's volume.
func (r *request) addToken(pod map[string]any) {
	const name, path = "kube-api-access-xxxxx", "/var/run/secrets/kubernetes.io/serviceaccount"
	mounts := pod["automountServiceAccountToken"]
	if mounts == nil {
		key := object.Key{GroupKind: object.ServiceAccount, Namespace: r.GetNamespace(), Name: object.Field[string](pod, "serviceAccountName")}
		mounts = r.contentOf(key)["automountServiceAccountToken"]
	}
	if mounts == false {
		return
	}
	isNeeded := false
	for _, container := range object.Containers(pod) {
		if !slices.ContainsFunc(object.Items(container, "volumeMounts"), func(mount map[string]any) bool { return mount["mountPath"] == path }) {
			addItem(container, "volumeMounts", map[string]any{"name": name, "mountPath": path, "readOnly": true})
			isNeeded = true
		}
	}
	if !isNeeded {
		return
	}
	namespace := map[string]any{"path": "namespace", "fieldRef": map[string]any{"apiVersion": "v1", "fieldPath": "metadata.namespace"}}
	addItem(pod, "volumes", map[string]any{"name": name, "projected": map[string]any{"defaultMode": int64(0o644), "sources": []any{
		map[string]any{"serviceAccountToken": map[string]any{"path": "token", "expirationSeconds": int64(3607)}},
		map[string]any{"configMap": map[string]any{"name": "kube-root-ca.crt", "items": []any{map[string]any{"key": "ca.crt", "path": "ca.crt"}}}},
		map[string]any{"downwardAPI": map[string]any{"items": []any{namespace}}},
	}}})
}

// addPriority is the Priority plugin.
func (r *request) addPriority(pod map[string]any, choices validate.Choices) {
	name := object.Field[string](pod, "priorityClassName")
	class := r.contentOf(object.Key{GroupKind: object.PriorityClass, Name: name})
	switch {
	case class != nil:
		pod["priority"] = object.Field[int64](class, "value")
	case name == "":
		pod["priority"] = int64(0)
	default:
		pod["priority"] = choices.Number(0)
	}
	if policy := class["preemptionPolicy"]; policy != nil {
		pod["preemptionPolicy"] = policy
	} else if pod["preemptionPolicy"] == nil {
		pod["preemptionPolicy"] = string(corev1.PreemptLowerPriority)
	}
}

// addRuntimeClass is the RuntimeClass plugin.
func (r *request) addRuntimeClass(pod map[string]any) {
	class := r.contentOf(object.Key{GroupKind: object.RuntimeClass, Name: object.Field[string](pod, "runtimeClassName")})
	if overhead := object.Field[any](class, "overhead", "podFixed"); overhead != nil {
		pod["overhead"] = overhead
	}
	if wanted := object.Field[map[string]any](class, "scheduling", "nodeSelector"); len(wanted) > 0 {
		selector := maps.Clone(wanted)
		maps.Copy(selector, object.Field[map[string]any](pod, "nodeSelector"))
		pod["nodeSelector"] = selector
	}
	for _, toleration := range object.Items(class, "scheduling", "tolerations") {
		addItem(pod, "tolerations", toleration)
	}
}

// contentOf is nil for an object that has no name, is absent or can't be read.
func (r *request) contentOf(key object.Key) map[string]any {
	var found *unstructured.Unstructured
	if key.Name != "" {
		found, _ = r.cluster.Get(key)
	}
	if found == nil {
		return nil
	}
	return found.Object
}

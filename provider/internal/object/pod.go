package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PodSelector returns a workload's selector, or nil if it has no valid one.
func PodSelector(workload *unstructured.Unstructured) labels.Selector {
	var wanted metav1.LabelSelector
	given := Field[map[string]any](workload.Object, "spec", "selector")
	if KeyOf(workload).GroupKind == ReplicationController {
		given = map[string]any{"matchLabels": given}
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(given, &wanted) != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&wanted)
	if err != nil || selector.Empty() {
		return nil
	}
	return selector
}

// TemplatePath returns where a built-in workload has the template of its pods, or nil for another kind.
func TemplatePath(kind schema.GroupKind) []string {
	switch kind {
	case Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job:
		return []string{"spec", "template"}
	case CronJob:
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return nil
}

// PodSpec also finds that of a custom workload which is laid out like a built-in one.
func PodSpec(kind schema.GroupKind, content map[string]any) map[string]any {
	return Field[map[string]any](content, podSpecKeys(kind, content)...)
}

// PodSpecPath is where PodSpec looks.
func PodSpecPath(o Object) string { return strings.Join(podSpecKeys(o.Kind(), o.Object), ".") }

func podSpecKeys(kind schema.GroupKind, content map[string]any) []string {
	switch {
	case kind == Pod:
		return []string{"spec"}
	case Field[map[string]any](content, "spec", "jobTemplate") != nil:
		return []string{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	return []string{"spec", "template", "spec"}
}

// Containers returns a pod's init containers, and then its others.
func Containers(pod map[string]any) []map[string]any {
	return slices.Concat(Items(pod, "initContainers"), Items(pod, "containers"))
}

// PodNeeds returns the account, configuration and volume claims without which a Pod, or the pods of a workload, can't start.
func PodNeeds(o Object) []Key {
	var needs []Key
	podReferences(PodSpec(o.Kind(), o.Object), func(kind schema.GroupKind, name string, reference map[string]any) {
		if !isOptional(reference) {
			needs = append(needs, Key{GroupKind: kind, Namespace: o.GetNamespace(), Name: name})
		}
	})
	return needs
}

// PodUses returns all that a Pod, or the pods of a workload, refer to by name, even if they can do without it.
func PodUses(o Object) []Key {
	pod := PodSpec(o.Kind(), o.Object)
	if pod == nil {
		return nil
	}
	uses := slices.Concat(Needs(o), PullSecrets(o.GetNamespace(), pod))
	podReferences(pod, func(kind schema.GroupKind, name string, reference map[string]any) {
		if isOptional(reference) {
			uses = append(uses, Key{GroupKind: kind, Namespace: o.GetNamespace(), Name: name})
		}
	})
	for _, volume := range Items(pod, "volumes") {
		if name := Field[string](volume, "csi", "nodePublishSecretRef", "name"); name != "" {
			uses = append(uses, Key{GroupKind: Secret, Namespace: o.GetNamespace(), Name: name})
		}
	}
	if !slices.ContainsFunc(uses, func(key Key) bool { return key.GroupKind == ServiceAccount }) {
		uses = append(uses, Key{GroupKind: ServiceAccount, Namespace: o.GetNamespace(), Name: "default"})
	}
	return uses
}

// PullSecrets returns those of a pod's spec, or of a ServiceAccount.
func PullSecrets(namespace string, content map[string]any) (secrets []Key) {
	for _, reference := range Items(content, "imagePullSecrets") {
		secrets = append(secrets, Key{GroupKind: Secret, Namespace: namespace, Name: Field[string](reference, "name")})
	}
	return secrets
}

func isOptional(reference map[string]any) bool { return Field[bool](reference, "optional") }

func podReferences(pod map[string]any, visit func(kind schema.GroupKind, name string, reference map[string]any)) {
	need := func(kind schema.GroupKind, reference map[string]any, field string) {
		if name := Field[string](reference, field); name != "" {
			visit(kind, name, reference)
		}
	}
	need(ServiceAccount, pod, "serviceAccountName")
	need(ServiceAccount, pod, "serviceAccount")
	for _, volume := range Items(pod, "volumes") {
		need(VolumeClaim, Field[map[string]any](volume, "persistentVolumeClaim"), "claimName")
		need(ConfigMap, Field[map[string]any](volume, "configMap"), "name")
		need(Secret, Field[map[string]any](volume, "secret"), "secretName")
		for _, source := range Items(volume, "projected", "sources") {
			need(ConfigMap, Field[map[string]any](source, "configMap"), "name")
			need(Secret, Field[map[string]any](source, "secret"), "name")
		}
	}
	for _, container := range Containers(pod) {
		for _, source := range Items(container, "envFrom") {
			need(ConfigMap, Field[map[string]any](source, "configMapRef"), "name")
			need(Secret, Field[map[string]any](source, "secretRef"), "name")
		}
		for _, variable := range Items(container, "env") {
			need(ConfigMap, Field[map[string]any](variable, "valueFrom", "configMapKeyRef"), "name")
			need(Secret, Field[map[string]any](variable, "valueFrom", "secretKeyRef"), "name")
		}
	}
}

// PodSecrets returns the names of the Secrets that a pod's containers are given, each with whether it may be missing.
func PodSecrets(pod map[string]any) map[string]bool {
	optional := map[string]bool{}
	podReferences(pod, func(kind schema.GroupKind, name string, reference map[string]any) {
		if was, seen := optional[name]; kind == Secret {
			optional[name] = isOptional(reference) && (was || !seen)
		}
	})
	return optional
}

// ReadsSecretKey reports a pod that is given one key of a Secret, as a file or as a variable.
func ReadsSecretKey(pod map[string]any, secret, key string) (reads bool) {
	podReferences(pod, func(kind schema.GroupKind, name string, reference map[string]any) {
		chosen := Items(reference, "items")
		if reference["key"] != nil {
			chosen = append(chosen, reference)
		}
		hasKey := len(chosen) == 0 || slices.ContainsFunc(chosen, func(item map[string]any) bool { return item["key"] == key })
		if kind == Secret && name == secret {
			reads = reads || hasKey
		}
	})
	return reads
}

// NeedsAny reports whether PodNeeds has one of the keys.
func NeedsAny(o Object, keys []Key) bool {
	return slices.ContainsFunc(PodNeeds(o), func(key Key) bool { return slices.Contains(keys, key) })
}

// HasEnded reports a Job or a Pod that has succeeded or failed.
func HasEnded(content map[string]any) bool { return HasSucceeded(content) || HasFailed(content) }

// HasFailed reports a Job or a Pod that has failed for good.
func HasFailed(content map[string]any) bool {
	return Field[string](content, "status", "phase") == "Failed" || Condition(content, "Failed")["status"] == "True"
}

// HasSucceeded reports a Job or a Pod that has run to its end.
func HasSucceeded(content map[string]any) bool {
	return Field[string](content, "status", "phase") == "Succeeded" || Condition(content, "Complete")["status"] == "True"
}

// Needs is PodNeeds with the classes that an object's pods and volume claims name.
func Needs(o Object) []Key {
	needs := PodNeeds(o)
	class := func(kind schema.GroupKind, spec map[string]any, field string) {
		if name := Field[string](spec, field); name != "" {
			needs = append(needs, Key{GroupKind: kind, Name: name})
		}
	}
	pod := PodSpec(o.Kind(), o.Object)
	class(PriorityClass, pod, "priorityClassName")
	class(RuntimeClass, pod, "runtimeClassName")
	var claims []map[string]any
	switch o.Kind() {
	case VolumeClaim:
		claims = append(claims, o.Object)
	case StatefulSet:
		claims = Items(o.Object, "spec", "volumeClaimTemplates")
	}
	for _, volume := range Items(pod, "volumes") {
		claims = append(claims, Field[map[string]any](volume, "ephemeral", "volumeClaimTemplate"))
	}
	for _, claim := range claims {
		if spec := Field[map[string]any](claim, "spec"); spec["volumeName"] == nil {
			class(StorageClass, spec, "storageClassName")
		}
	}
	return needs
}

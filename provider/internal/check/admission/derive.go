package admission

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Controllers make a hash of up to 10 characters. This one is short, so that no name is too long here alone.
const hash = "5d8f7c6b"

// PodOf returns a pod like those that a workload's controller will make, and the path of its template.
// The path is empty for an object that makes no pods.
func PodOf(workload object.Object) (pod object.Object, path []string) {
	if path = object.TemplatePath(workload.Kind()); path == nil {
		return pod, nil
	}
	pod = fromTemplate(workload, object.Pod.Kind, object.Field[map[string]any](workload.Object, path...))
	name, labels := workload.GetName(), map[string]string{}
	owner := metav1.OwnerReference{APIVersion: workload.GetAPIVersion(), Kind: workload.GetKind(), Name: name, UID: hash, Controller: new(true)}
	switch workload.Kind() {
	case object.Deployment:
		owner.Kind, owner.Name = "ReplicaSet", name+"-"+hash
		labels["pod-template-hash"] = hash
	case object.DaemonSet:
		labels["controller-revision-hash"], labels["pod-template-generation"] = hash, "1"
	case object.Job, object.CronJob:
		owner.Kind = object.Job.Kind
		for _, prefix := range []string{"", "batch.kubernetes.io/"} {
			labels[prefix+"job-name"], labels[prefix+"controller-uid"] = name, hash
		}
	case object.StatefulSet:
		labels["controller-revision-hash"] = name + "-" + hash
		labels["statefulset.kubernetes.io/pod-name"], labels["apps.kubernetes.io/pod-index"] = name+"-0", "0"
	}
	maps.Copy(labels, pod.GetLabels())
	pod.SetLabels(labels)
	pod.SetOwnerReferences([]metav1.OwnerReference{owner})
	pod.SetGenerateName(owner.Name + "-")
	pod.SetName(fmt.Sprintf("%.57s-%.5s", owner.Name, hash))
	if spec := object.Field[map[string]any](pod.Object, "spec"); spec != nil && workload.Kind() == object.StatefulSet {
		pod.SetName(name + "-0")
		identify(spec, workload)
	}
	return pod, path
}

// identify gives the first pod of a StatefulSet its host name and its claims.
func identify(spec map[string]any, set object.Object) {
	spec["hostname"], spec["subdomain"] = set.GetName()+"-0", object.Field[string](set.Object, "spec", "serviceName")
	volumes := object.Field[[]any](spec, "volumes")
	for i, claim := range ClaimsOf(set, 0) {
		name := object.Field[string](claimTemplates(set)[i], "metadata", "name")
		volumes = slices.DeleteFunc(volumes, func(volume any) bool {
			fields, _ := volume.(map[string]any)
			return fields["name"] == name
		})
		volumes = append(volumes, map[string]any{"name": name, "persistentVolumeClaim": map[string]any{"claimName": claim.GetName()}})
	}
	spec["volumes"] = volumes
}

func claimTemplates(set object.Object) []map[string]any {
	if set.Kind() != object.StatefulSet {
		return nil
	}
	return object.Items(set.Object, "spec", "volumeClaimTemplates")
}

// ClaimsOf returns the volume claims that a StatefulSet's controller will make for one of its pods.
func ClaimsOf(set object.Object, ordinal int64) (claims []object.Object) {
	for _, template := range claimTemplates(set) {
		claim := fromTemplate(set, object.VolumeClaim.Kind, template)
		claim.SetName(fmt.Sprintf("%s-%s-%d", object.Field[string](template, "metadata", "name"), set.GetName(), ordinal))
		selected, _, _ := unstructured.NestedStringMap(set.Object, "spec", "selector", "matchLabels")
		labels := map[string]string{}
		maps.Copy(labels, claim.GetLabels())
		maps.Copy(labels, selected)
		claim.SetLabels(labels)
		claims = append(claims, claim)
	}
	return claims
}

func fromTemplate(workload object.Object, kind string, template map[string]any) object.Object {
	metadata := map[string]any{"namespace": workload.GetNamespace()}
	for _, field := range []string{"labels", "annotations", "finalizers"} {
		if value := object.Field[any](template, "metadata", field); value != nil {
			metadata[field] = value
		}
	}
	content := map[string]any{"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": template["spec"]}
	return object.Object{Unstructured: &unstructured.Unstructured{Object: runtime.DeepCopyJSON(content)}, Source: workload.Source}
}

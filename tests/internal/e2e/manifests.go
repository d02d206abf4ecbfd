package e2e

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// Group is an API group that only k's test uses, since CRDs are shared by the whole cluster.
func Group(k *cluster.Kube) string { return k.Namespace + ".example.com" }

// Documents joins manifests into one YAML stream.
func Documents(manifests ...string) string { return strings.Join(manifests, "\n---\n") }

// ConfigMap has the given data, written as a YAML map on one line.
func ConfigMap(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata: %s\n", name, data)
}

// WidgetCRD defines the namespaced kind Widget at v1, with the given schema for its spec, on one line.
func WidgetCRD(group, spec string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.%[1]s
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: %[2]s
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, group, spec)
}

// AnySpec is a schema for WidgetCRD that accepts everything.
const AnySpec = "{type: object, x-kubernetes-preserve-unknown-fields: true}"

// Widget is an instance of WidgetCRD with the given spec, on one line.
func Widget(group, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s/v1\nkind: Widget\nmetadata:\n  name: %s\nspec: %s\n", group, name, spec)
}

// Deployment has one pod, labelled app=name. script is a value for cluster.PodAnnotation, or empty.
func Deployment(name, script string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  replicas: 1
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
      annotations: %[2]s
    spec:
      containers:
        - {name: main, image: example.invalid/app}
`, name, scripted(script))
}

// Job runs one pod once. annotations is a YAML map on one line, such as {helm.sh/hook: pre-install}.
func Job(name, annotations, script string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata:
  name: %s
  annotations: %s
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations: %s
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: example.invalid/job}
`, name, annotations, scripted(script))
}

// Claim is a volume claim of the default class.
func Claim(name string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: %s
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`, name)
}

// Mounting makes the pod of a Deployment or a Job mount a volume claim.
func Mounting(workload, claim string) string {
	return InPod(workload, "volumes: [{name: data, persistentVolumeClaim: {claimName: "+claim+"}}]")
}

// InPod adds a field, written on one line, to the pod of a Deployment or a Job.
func InPod(workload, field string) string {
	return strings.Replace(workload, "      containers:", "      "+field+"\n      containers:", 1)
}

// InContainer adds fields, written on one line, to the container of a Deployment or a Job.
func InContainer(workload, fields string) string {
	return strings.Replace(workload, "{name: main, ", "{name: main, "+fields+", ", 1)
}

// Annotated adds annotations, the inside of a YAML map on one line, to a manifest that has none.
func Annotated(manifest, annotations string) string {
	return strings.Replace(manifest, "\nmetadata:\n", "\nmetadata:\n  annotations: {"+annotations+"}\n", 1)
}

// Finalized gives a manifest that has none a finalizer, as a controller with something to clean up would.
// The API server takes this one off at a deletion in the background, so none waits for a test.
func Finalized(manifest string) string {
	return strings.Replace(manifest, "\nmetadata:\n", "\nmetadata:\n  finalizers: [foregroundDeletion]\n", 1)
}

// When keeps manifests in the render only while a template condition holds.
func When(condition string, manifests ...string) string {
	return "{{ if " + condition + " }}\n" + Documents(manifests...) + "\n{{ end }}"
}

func scripted(script string) string {
	if script == "" {
		return "{}"
	}
	return fmt.Sprintf("{%s: %q}", cluster.PodAnnotation, script)
}

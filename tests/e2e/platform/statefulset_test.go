package platform

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// Many charts name the strategy and leave out its settings. The controller then makes a low ordinal on its old revision again.
const rollingSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  updateStrategy: {type: RollingUpdate}
  selector: {matchLabels: {app: db}}
  template:
    metadata:
      labels: {app: db}
      annotations: { {{ if eq .Values.image "missing" }}` + cluster.PodAnnotation + `: image-pull{{ end }} }
    spec:
      nodeSelector: {kubernetes.io/os: {{ .Values.os | default "linux" }} }
      containers: [{name: main, image: {{ .Values.image }} }]
`

func TestAStatefulSetGetsOutOfABadRollout(t *testing.T) {
	k, s := start(t)
	s.Templates("app", rollingSet)
	program := func(properties string) { s.Resources(stack.Chart("app", "chart: ./app, "+properties)) }
	image := func(pod string) string { return cluster.Field(k.Get("Pod", pod), ".spec.containers[0].image") }
	replacing := func(pod string) string { return "replacing Pod " + k.Namespace + "/" + pod }

	program("timeout: 1, values: {image: one, os: none}")
	s.Fails("up", "--skip-preview")
	k.Eventually("the first pod", func() bool { return k.Get("Pod", "db-0") != nil })
	program("timeout: 30, values: {image: one}")
	assert.Contains(t, s.Up("--skip-preview"), replacing("db-0"))
	serving := uid(t, k, "Pod", "db-0")

	program("timeout: 5, atomic: true, values: {image: missing}")
	output := s.Fails("up", "--skip-preview")
	assert.Contains(t, output, replacing("db-1"))
	assert.Contains(t, output, "rolled back to revision 2")
	assert.Equal(t, "one", image("db-1"))
	assert.Equal(t, serving, uid(t, k, "Pod", "db-0"))
	assert.NotContains(t, s.Preview("--refresh"), "drift", "the partition that it was given is none")
}

const claimingSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: db}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ .Values.size }} }}}
    - metadata: {name: logs}
      spec: {accessModes: [ReadWriteOnce], storageClassName: "{{ .Release.Namespace }}", resources: {requests: {storage: {{ .Values.size }} }}}
`

func TestClaimsGrowWithTheirTemplateWhereTheirClassAllowsIt(t *testing.T) {
	k, s := start(t)
	class := fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: test.helmchain.dev/volumes", k.Namespace)
	k.Apply(class + "}")
	s.Templates("app", claimingSet, e2e.When(".Values.broken", e2e.Job("check", "{helm.sh/hook: post-upgrade}", "fail")))
	program := func(values, more string) {
		s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", values: {"+values+"}, "+more))
	}
	sizes := func() (all []string) {
		for _, claim := range k.List("PersistentVolumeClaim", "") {
			all = append(all, claim.GetName()+" "+cluster.Field(&claim, ".spec.resources.requests.storage"))
		}
		return all
	}
	const recreate = "recreate: [{kind: StatefulSet}]"
	claims := "PersistentVolumeClaim " + k.Namespace + "/"
	program("replicas: 2, size: 1Gi", "")
	s.Up("--skip-preview")

	program("replicas: 1, size: 2Gi", "")
	assert.Contains(t, s.Fails("preview"), "a claim grows with its template if its StorageClass allows that")
	program("replicas: 1, size: 2Gi", recreate)
	s.Kubeconfig("")
	assert.Contains(t, s.Preview(), "! storage: "+claims+"data-db-0 will grow only if")
	s.Kubeconfig(kubeconfig(k))
	output := s.Up()
	e2e.AssertLine(t, output, "~ "+claims+"data-db-0, data-db-1")
	assert.Contains(t, output, "! storage: "+claims+"logs-db-0, logs-db-1 can't grow, since StorageClass "+k.Namespace+" doesn't allow volume expansion")
	assert.Equal(t, []string{"data-db-0 2Gi", "data-db-1 2Gi", "logs-db-0 1Gi", "logs-db-1 1Gi"}, sizes())

	k.Apply(class + ", allowVolumeExpansion: true}")
	program("replicas: 1, size: 3Gi, broken: true", recreate+", atomic: true")
	output = s.Fails("up", "--skip-preview")
	assert.Contains(t, output, "rolled back to revision 2")
	assert.Contains(t, output, "logs-db-1 can't shrink")
	assert.Equal(t, []string{"data-db-0 3Gi", "data-db-1 3Gi", "logs-db-0 3Gi", "logs-db-1 3Gi"}, sizes())
}

package platform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func withImage(job string) string {
	return strings.Replace(job, "example.invalid/job", `"{{ .Values.image }}"`, 1)
}

func TestRecreateGetsPastAnImmutableField(t *testing.T) {
	k, s := start(t)
	s.Templates("app", withImage(e2e.Job("seed", "{}", "")), withImage(e2e.Job("other", "{}", "")), settings,
		e2e.When(".Values.broken", e2e.Job("check", "{helm.sh/hook: post-upgrade}", "fail")))
	program := func(values, more string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {"+values+"}, "+more))
	}
	image := func() string { return cluster.Field(k.Get("Job", "seed"), ".spec.template.spec.containers[0].image") }
	program("image: one", "")
	s.Up("--skip-preview")
	job, config := uid(t, k, "Job", "seed"), uid(t, k, "ConfigMap", "app")

	program("image: two", "recreate: [{kind: Job, name: seed}]")
	output := s.Fails("preview")
	assert.Regexp(t, "Job \\S+/other: \\S+: cannot change once the object exists; .*`recreate`", output)
	assert.NotContains(t, output, "/seed:")
	program("image: two", "recreate: [{kind: PersistentVolumeClaim}]")
	assert.Contains(t, s.Fails("preview"), "a PersistentVolumeClaim is never recreated")

	const all = "recreate: [{kind: Job}, {kind: ConfigMap}], atomic: true"
	program("image: one, colour: red", all)
	s.Up("--skip-preview")
	assert.Equal(t, job, uid(t, k, "Job", "seed"), "nothing immutable changed")
	program("image: two, colour: blue", all)
	assert.Regexp(t, `recreated: Job \S+/seed, since an immutable field changes\s+image: one => two`, s.Up())
	assert.Equal(t, "two", image())
	assert.Equal(t, config, uid(t, k, "ConfigMap", "app"))

	program("image: three, broken: true", all)
	assert.Contains(t, s.Fails("up", "--skip-preview"), "rolled back to revision 3")
	assert.Equal(t, "two", image())
}

func TestOnlyTheServerMayKnowOfTheFieldOrOfAFaultInTheNewObject(t *testing.T) {
	k, s := start(t)
	s.Config("helmchain:skipChecks", `["validation", "immutable"]`)
	s.Templates("app", `{apiVersion: v1, kind: Pod, metadata: {name: lone}, spec: {containers: [{name: main, image: app, args: ["{{ .Values.word }}"]}]}}`,
		e2e.InPod(withImage(e2e.Job("seed", "{}", "")), "dnsPolicy: {{ .Values.dns }}"))
	program := func(values, more string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {"+values+"}, "+more))
	}
	program("word: a, image: one, dns: Default", "")
	s.Up("--skip-preview")
	job := uid(t, k, "Job", "seed")

	program("word: b, image: one, dns: Default", "")
	assert.Regexp(t, "(?s)applying Pod.*list the object in `recreate`", s.Fails("up", "--skip-preview"))
	// That policy needs a dnsConfig.
	program("word: b, image: two, dns: None", "recreate: [{kind: Pod}, {kind: Job}]")
	assert.Regexp(t, `(?s)it was not recreated, since the new object would be refused.*dnsConfig`, s.Fails("up", "--skip-preview"))
	assert.Equal(t, job, uid(t, k, "Job", "seed"))
	assert.Equal(t, "b", cluster.Field(k.Get("Pod", "lone"), ".spec.containers[0].args[0]"))
}

const statefulSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: "{{ .Values.label }}"}}
  template:
    metadata: {labels: {app: "{{ .Values.label }}"}, annotations: {` + cluster.PodAnnotation + `: held}}
    spec: {containers: [{name: main, image: db}]}
  volumeClaimTemplates:
    {{- range .Values.claims }}
    - metadata: {name: {{ . }}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ $.Values.size }}}}}
    {{- end }}
`

// database is a stack with that StatefulSet, whose pods become ready. The result sets its values in the program.
func database(t *testing.T) (k *cluster.Kube, s *stack.Stack, program func(values string)) {
	t.Helper()
	k, s = start(t)
	s.Templates("app", statefulSet)
	k.Release(k.Namespace, "db")
	return k, s, func(values string) {
		s.Resources(stack.Chart("app", "chart: ./app, protectData: true, timeout: 60, recreate: [{kind: StatefulSet}], values: {"+values+"}"))
	}
}

func TestARecreatedStatefulSetKeepsItsPodsAndClaims(t *testing.T) {
	k, s, program := database(t)
	up := func(values string) string {
		program(values)
		return s.Up()
	}
	uids := func(kind, prefix string) string {
		return fmt.Sprint(uid(t, k, kind, prefix+"-0"), uid(t, k, kind, prefix+"-1"))
	}
	up("label: old, size: 1Gi, claims: [data]")
	set, pods, claims := uid(t, k, "StatefulSet", "db"), uids("Pod", "db"), uids("PersistentVolumeClaim", "data-db")

	assert.Contains(t, up("label: old, size: 2Gi, claims: [data]"), "its pods and claims stay")
	assert.NotEqual(t, set, uid(t, k, "StatefulSet", "db"))
	assert.Equal(t, pods, uids("Pod", "db"))
	assert.Equal(t, string(uid(t, k, "StatefulSet", "db")), cluster.Field(k.Get("Pod", "db-1"), ".metadata.ownerReferences[0].uid"))

	up("label: new, size: 2Gi, claims: [data]")
	assert.Len(t, k.List("Pod", "app=new"), 2)

	assert.Contains(t, up("label: new, size: 2Gi, claims: [data, logs]"), "its pods are replaced in turn")
	for _, pod := range []string{"db-0", "db-1"} {
		assert.Contains(t, cluster.Field(k.Get("Pod", pod), ".spec.volumes[*].name"), "logs")
	}
	assert.Equal(t, claims, uids("PersistentVolumeClaim", "data-db"))
	assert.False(t, cluster.Terminating(k.Get("PersistentVolumeClaim", "data-db-0")))

	const unused = "loses the claim template data: those claims stay, but no new pod mounts their data"
	program("label: new, size: 3Gi, claims: [data, logs]")
	assert.NotContains(t, s.Preview(), unused)
	program("label: new, size: 2Gi, claims: [storage, logs]")
	assert.Contains(t, s.Preview(), unused)
}

func TestAStatefulSetKeepsItsCountWhenItsRecreationIsCutShort(t *testing.T) {
	k, s, program := database(t)
	k.Apply(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: db},
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}}`)
	s.Templates("app", strings.Replace(statefulSet, "whenDeleted", "whenScaled", 1))
	set := func(path string) string { return cluster.Field(k.Get("StatefulSet", "db"), path) }
	program("label: db, size: 1Gi, claims: [data]")
	s.Up("--skip-preview")
	k.Patch("StatefulSet", "db", "autoscaler", "{metadata: {finalizers: [example.com/slow]}, spec: {replicas: 3}}")
	k.Eventually("three are ready", func() bool { return set(".status.readyReplicas") == "3" })

	program("label: db, size: 2Gi, claims: [data]")
	run := s.Start("up", "--skip-preview")
	k.Eventually("its pods are orphaned", func() bool {
		old := k.Get("StatefulSet", "db")
		return cluster.Terminating(old) && len(old.GetFinalizers()) == 1
	})
	run.Interrupt()
	run.Fails()
	k.Patch("StatefulSet", "db", "autoscaler", "{metadata: {finalizers: []}}")
	k.Eventually("it is gone", func() bool { return k.Get("StatefulSet", "db") == nil })

	s.Up()
	assert.Equal(t, "3", set(".spec.replicas"))
	assert.Len(t, k.List("PersistentVolumeClaim", ""), 3)
	assert.Equal(t, "2Gi", cluster.Field(k.Get("PersistentVolumeClaim", "data-db-2"), ".spec.resources.requests.storage"))
}

func TestRecreatingACustomResourceIsALossOfData(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	k.Apply(e2e.WidgetCRD(group, "{type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}"))
	s.Templates("app", e2e.Finalized(e2e.Widget(group, "fixed", "{size: {{ .Values.size }} }")))
	program := func(properties string) { s.Resources(stack.Chart("app", "chart: ./app, "+properties)) }
	program("values: {size: 1}, expectedApis: [" + group + "/v1]")
	s.Up("--skip-preview")

	program("values: {size: 2}")
	assert.Contains(t, s.Fails("preview"), "list the object in `recreate`")
	program("values: {size: 2}, recreate: [{kind: Widget}]")
	s.Follow(s.Fails("up", "--skip-preview"))
	assert.Contains(t, s.Up(), "data loss: this update deletes Widget "+k.Namespace+"/fixed, since an immutable field changes")
	assert.Equal(t, "2", cluster.Field(k.Get("widgets."+group, "fixed"), ".spec.size"))
}

func TestARollbackDeletesNoCustomResourceThatTheUpdateOnlyChanged(t *testing.T) {
	k, s := start(t)
	group := e2e.Group(k)
	k.Apply(e2e.WidgetCRD(group, "{type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}"))
	s.Templates("app", e2e.Finalized(e2e.Widget(group, "db", "{size: {{ .Values.size }} }")), e2e.Job("check", "{helm.sh/hook: post-upgrade}", "fail"))
	program := func(size string) {
		s.Resources(stack.Chart("app", "chart: ./app, atomic: true, recreate: [{kind: Widget}], expectedApis: ["+group+"/v1], values: {size: "+size+"}"))
	}
	program("1")
	s.Up("--skip-preview")
	before := uid(t, k, "widgets."+group, "db")

	program("2")
	output := s.Fails("up", "--skip-preview")
	assert.Contains(t, output, "rolled back to revision 1")
	assert.Contains(t, output, "keeping Widget "+k.Namespace+"/db, since it can't be rolled back without being deleted")
	assert.Equal(t, before, uid(t, k, "widgets."+group, "db"))
}

func TestAReplacementThatDeletesFirstPreviewsPastAnImmutableField(t *testing.T) {
	k, s := start(t)
	s.Templates("app", withImage(e2e.Job("seed", "{}", "")))
	program := func(image string, options ...string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {image: "+image+"}", options...))
	}
	program("one")
	s.Up("--skip-preview")
	program("two", "replaceOnChanges: [values.image]")
	assert.Contains(t, s.Fails("preview"), "cannot change once the object exists")
	program("two", "replaceOnChanges: [values.image]", "deleteBeforeReplace: true")
	s.Up()
	program("three", "deleteBeforeReplace: true")
	s.Up("--replace", chartURN("app"))
	assert.Equal(t, "three", cluster.Field(k.Get("Job", "seed"), ".spec.template.spec.containers[0].image"))
	assert.Equal(t, firstRevision, stack.History(k, "app"))
}

package plan

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var (
	podStart = metav1.Unix(1000, 0)

	running  = corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
	waiting  = corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}}}
	crashing = corev1.ContainerStatus{Name: "main", RestartCount: 3, State: waiting.State}
)

// unreadyPod has a readiness probe, and has not been ready since some seconds after its start.
func unreadyPod(name, revision string, since int, containers ...corev1.ContainerStatus) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "ns", Name: name, Labels: map[string]string{appsv1.StatefulSetRevisionLabel: revision},
			OwnerReferences: []metav1.OwnerReference{{UID: "set", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", ReadinessProbe: &corev1.Probe{}}}},
		Status: corev1.PodStatus{StartTime: &podStart, ContainerStatuses: containers, Conditions: []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(podStart.Add(time.Duration(since) * time.Second))},
		}},
	}
}

// verdictOn says what becomes of a pod in a set that has one on the proven revision "good", and wants "fixed".
func verdictOn(spec string, pod corev1.Pod) string {
	set := with(statefulSet("replicas: 3, "+spec), "status: {replicas: 3, currentReplicas: 1, currentRevision: good, updateRevision: fixed}")
	set.SetUID("set")
	stuck := FindStuckPods(Step{provenRevision: "good"}, set.Unstructured, []corev1.Pod{pod})
	verdict := strings.Repeat("replace", len(stuck.Replace)) + strings.Repeat("spare", len(stuck.Spared))
	if stuck.NeedsPartition {
		verdict += ", with a partition"
	}
	return verdict
}

const rolling = "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}"

func TestOnlyAPodThatHasNotServedIsReplaced(t *testing.T) {
	t.Parallel()
	unprobed := func(pod *corev1.Pod) { pod.Spec.Containers[0].ReadinessProbe = nil }
	for name, c := range map[string]struct {
		since     int
		container corev1.ContainerStatus
		edit      func(*corev1.Pod)
		// onBad is the verdict on a revision that has never worked, and onGood on one that has.
		onBad, onGood string
	}{
		"a missing image or ConfigMap":  {0, waiting, nil, "replace", "replace"},
		"a report across a full second": {-1, waiting, nil, "replace", "replace"},
		"unschedulable":                 {0, waiting, func(p *corev1.Pod) { p.Status = corev1.PodStatus{} }, "replace", "replace"},
		"a crash loop":                  {0, crashing, nil, "replace", "replace"},
		"a failing probe, or recovery":  {0, running, nil, "replace", "spare"},
		"an init container at work": {0, waiting, func(p *corev1.Pod) {
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{running}
		}, "replace", "spare"},
		"a readiness gate that is still closed": {0, running, func(p *corev1.Pod) {
			p.Status.ContainerStatuses[0].Ready = true
		}, "replace", "spare"},
		"it served, and is unready":        {1, running, nil, "spare", "spare"},
		"it served, and crashes":           {60, crashing, nil, "spare", "spare"},
		"it served, and its node restarts": {60, waiting, unprobed, "spare", "spare"},
		"a crash loop without a probe":     {60, crashing, unprobed, "replace", "spare"},
		"the same beside a recovery": {60, crashing, func(p *corev1.Pod) {
			unprobed(p)
			p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, running)
		}, "spare", "spare"},
		"ready":       {0, running, func(p *corev1.Pod) { p.Status.Conditions[0].Status = corev1.ConditionTrue }, "", ""},
		"terminating": {0, waiting, func(p *corev1.Pod) { p.DeletionTimestamp = &podStart }, "", ""},
		"evicted":     {0, waiting, func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed }, "", ""},
		"another's":   {0, waiting, func(p *corev1.Pod) { p.OwnerReferences[0].UID = "other" }, "", ""},
	} {
		for revision, want := range map[string]string{"bad": c.onBad, "good": c.onGood, "fixed": ""} {
			pod := unreadyPod("db-2", revision, c.since, c.container)
			if c.edit != nil {
				c.edit(&pod)
			}
			assert.Equal(t, want, verdictOn(rolling, pod), "%s, on the %s revision", name, revision)
		}
	}
}

func TestOnlyAPodThatTheRolloutWouldReplaceIsStuck(t *testing.T) {
	t.Parallel()
	const (
		partitioned = "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}"
		shifted     = "ordinals: {start: 10}, " + partitioned
		bare        = "updateStrategy: {type: RollingUpdate}"
	)
	for _, c := range []struct{ spec, pod, want string }{
		{rolling, "db-0", "replace"},
		{rolling, "db-3", ""},
		{rolling, "db-backup-0", ""},
		{"updateStrategy: {type: OnDelete}", "db-2", ""},
		{partitioned, "db-1", "replace"},
		{partitioned, "db-2", "replace"},
		{shifted, "db-2", ""},
		{shifted, "db-11", "replace"},
		{shifted, "db-12", "replace"},
		{bare, "db-0", "replace, with a partition"},
		{bare, "db-1", "replace"},
	} {
		assert.Equal(t, c.want, verdictOn(c.spec, unreadyPod(c.pod, "bad", 0, waiting)), "%s with %s", c.pod, c.spec)
	}
}

func TestBelowThePartitionTheCurrentRevisionIsTheWantedOne(t *testing.T) {
	t.Parallel()
	const spec = "ordinals: {start: 10}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}"
	for pod, stays := range map[string]string{"db-11": "good", "db-12": "fixed"} {
		for _, revision := range []string{"good", "bad", "fixed"} {
			assert.Equal(t, revision == stays, verdictOn(spec, unreadyPod(pod, revision, 0, waiting)) == "", "%s on %s", pod, revision)
		}
	}
}

func TestARevisionThatAFailedAttemptBroughtIsNotProven(t *testing.T) {
	t.Parallel()
	using := func(image string) object.Object {
		return statefulSet("template: {spec: {containers: [{name: main, image: " + image + "}]}}")
	}
	good, bad := using("good"), using("bad")
	for name, c := range map[string]struct {
		history               []Revision
		live                  object.Object
		current, update, want string
	}{
		"deployed":                     {[]Revision{deployed(good)}, good, "a", "a", "a"},
		"a failed install":             {[]Revision{attempt(1, bad)}, bad, "b", "b", ""},
		"a failed adoption":            {[]Revision{attempt(1, bad).found(bad)}, bad, "a", "b", "a"},
		"a failed rollout":             {[]Revision{deployed(good), attempt(2, bad)}, bad, "a", "b", "a"},
		"one that looked complete":     {[]Revision{deployed(good), attempt(2, bad)}, bad, "b", "b", ""},
		"one that never wrote the set": {[]Revision{deployed(good), attempt(2, bad)}, good, "a", "a", "a"},
		"one that left its pods alone": {[]Revision{deployed(good), attempt(2, good)}, good, "a", "a", "a"},
	} {
		live := with(app.Stamp(c.live), "status: {currentRevision: "+c.current+", updateRevision: "+c.update+"}")
		change := plan(Request{Operation: Upgrade, InEffect: c.history, Target: attempt(3, using("fixed")), Live: cluster(live)})
		assert.Equal(t, c.want, change.Writes[0].provenRevision, name)
	}
}

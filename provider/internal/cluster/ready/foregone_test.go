package ready

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func jobWith(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte("{apiVersion: batch/v1, kind: Job, metadata: {name: a, uid: ours}, " + fields + "}"))
	require.NoError(t, err)
	job := &unstructured.Unstructured{}
	require.NoError(t, job.UnmarshalJSON(text))
	return job
}

func succeededPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: "ours", Controller: new(true)}}},
		Status:     corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{{}}},
	}
}

const plainJob = "spec: {parallelism: 1, completions: 1}"

func TestOnlyAJobThatNeedsNoMoreIsSettledByAPod(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]bool{
		plainJob:                 true,
		"spec: {parallelism: 1}": true,
		"spec: {parallelism: 1, managedBy: kubernetes.io/job-controller}":            true,
		"spec: {parallelism: 1, managedBy: example.com/queue}":                       false,
		"spec: {parallelism: 2}":                                                     false,
		"spec: {parallelism: 1, completions: 2}":                                     false,
		"spec: {parallelism: 1, activeDeadlineSeconds: 60}":                          false,
		plainJob + ", status: {conditions: [{type: FailureTarget, status: 'True'}]}": false,
	} {
		assert.Equal(t, want, isForegone(jobWith(t, fields), succeededPod()), fields)
	}
}

func TestOnlyAPodThatRanStraightToItsEndSettlesAJob(t *testing.T) {
	t.Parallel()
	restarted := []corev1.ContainerStatus{{RestartCount: 1}}
	for name, spoil := range map[string]func(*corev1.Pod){
		"running":                       func(p *corev1.Pod) { p.Status.Phase = corev1.PodRunning },
		"failed":                        func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed },
		"told to stop":                  func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) },
		"of an earlier Job":             func(p *corev1.Pod) { p.OwnerReferences[0].UID = "earlier" },
		"restarted":                     func(p *corev1.Pod) { p.Status.ContainerStatuses = restarted },
		"restarted while it was set up": func(p *corev1.Pod) { p.Status.InitContainerStatuses = restarted },
	} {
		pod := succeededPod()
		spoil(pod)
		assert.False(t, isForegone(jobWith(t, plainJob), pod), name)
	}
}

func TestAPodDoesNotReviveATrailThatHasEnded(t *testing.T) {
	t.Parallel()
	for _, deleted := range []bool{false, true} {
		trail := &Trail{last: jobWith(t, plainJob), changed: make(chan struct{})}
		if deleted {
			trail.note(nil, nil)
		}
		assert.True(t, trail.notePod(succeededPod()))
		assert.Equal(t, !deleted, trail.foregone)
	}
}

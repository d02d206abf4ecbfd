package ready

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// mayLosePods reports a Job whose pods may be gone by the time that it is seen to fail. Its controller deletes those that
// are still active, and a TTL takes the rest.
func mayLosePods(job *unstructured.Unstructured) bool {
	if object.KeyOf(job).GroupKind != object.Job || object.PodSelector(job) == nil {
		return false
	}
	restarts := object.Field[string](job.Object, "spec", "template", "spec", "restartPolicy") == string(corev1.RestartPolicyOnFailure)
	return restarts || hasDeadline(job) || object.Field[any](job.Object, "spec", "ttlSecondsAfterFinished") != nil
}

func hasDeadline(job *unstructured.Unstructured) bool {
	return count(job, "spec", "activeDeadlineSeconds") > 0
}

// recorder keeps what explains a Job's failure while its pods are there to ask. A nil one has nothing.
type recorder struct {
	job      *unstructured.Unstructured
	changed  chan struct{}
	follower *kube.Follower
	// running ends with the Job's trail.
	running sync.WaitGroup

	mu sync.Mutex
	// pods has each as it was before its deletion.
	pods    map[string]*corev1.Pod
	deleted map[string]bool
	logs    map[logKey]string
}

type logKey struct {
	pod, container string
	isRetry        bool
}

func (s logSource) key() logKey { return logKey{s.pod.Name, s.container, s.isRetry} }

// record follows a Job's pods until ctx ends.
func record(ctx context.Context, cluster *kube.Client, job *unstructured.Unstructured) *recorder {
	r := &recorder{job: job, changed: make(chan struct{}, 1), pods: map[string]*corev1.Pod{}, deleted: map[string]bool{}}
	ctx, stop := context.WithCancel(ctx)
	pods := kube.API{GroupVersionKind: object.Pod.WithVersion("v1"), Resource: "pods", Namespaced: true}
	r.follower = cluster.Follower(kube.Watched{API: pods, Namespace: job.GetNamespace(), Labels: object.PodSelector(job).String()}, r.note, func(err error) {
		if apierrors.IsForbidden(err) {
			stop()
		}
	})
	r.running.Go(func() {
		defer stop()
		r.follower.Read(ctx)
		r.follower.Run(ctx)
	})
	r.running.Go(func() { r.keepLogs(ctx, &inspector{cluster: cluster}) })
	return r
}

// note takes a pod as it was seen, or nil once it is gone.
func (r *recorder) note(name string, live *unstructured.Unstructured) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if live == nil {
		r.deleted[name] = true
		return
	}
	pod, err := asPod(live)
	if err != nil || !metav1.IsControlledBy(pod, r.job) {
		return
	}
	before := r.pods[name]
	isDeleted := pod.DeletionTimestamp != nil
	if before == nil && !isDeleted {
		// The Job has gone on without those.
		maps.DeleteFunc(r.pods, func(name string, _ *corev1.Pod) bool { return r.deleted[name] })
		clear(r.deleted)
	}
	if r.supersedes(pod) {
		r.pods[name] = pod
	}
	if isDeleted {
		r.deleted[name] = true
	}
	if r.pods[name].Status.Phase == corev1.PodSucceeded {
		delete(r.pods, name)
	} else if isDeleted || holdupOf(pod, nil).severity == broken {
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
}

// supersedes compares a pod with what is kept of it. As the kubelet stops a pod, it overwrites its statuses and the time of its
// deletion. So only the first sight of a deleted pod counts, and only if it tells more.
func (r *recorder) supersedes(pod *corev1.Pod) bool {
	before := r.pods[pod.Name]
	if before == nil || pod.DeletionTimestamp == nil {
		return true
	}
	was := holdupOf(before, nil)
	now := holdupOf(pod, nil)
	hasFailedSince := was.severity != broken && now.severity == broken
	hasStartedSince := was.container == "" && now.container != ""
	return !r.deleted[pod.Name] && (hasFailedSince || hasStartedSince)
}

// keepLogs reads the logs when a container fails or a pod is deleted. A deadline strikes without notice, and a watch may
// be late, so under one they are also read now and then.
func (r *recorder) keepLogs(ctx context.Context, i *inspector) {
	for start := time.Now(); ; {
		var due <-chan time.Time
		if hasDeadline(r.job) {
			due = time.After(kube.Pace(time.Since(start)))
		}
		select {
		case <-r.changed:
		case <-due:
		case <-ctx.Done():
			return
		}
		r.fetchLogs(ctx, i)
	}
}

func (r *recorder) fetchLogs(ctx context.Context, i *inspector) {
	// A log that is on its way as the Job fails may be the last that can be had.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTime/2)
	defer cancel()
	var f finding
	r.mu.Lock()
	f.pods = slices.Collect(maps.Values(r.pods))
	r.mu.Unlock()
	f.pod, f.holdup = mostTelling(f.pods)
	logs := map[logKey]string{}
	for _, source := range f.logs() {
		logs[source.key()] = cmp.Or(i.logOf(ctx, source), r.logOf(source))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logs = logs
}

// withLost adds the Job's deleted pods to those that were just listed, in place of what is left of them.
func (r *recorder) withLost(listed []*corev1.Pod) []*corev1.Pod {
	if r == nil {
		return listed
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	pods := maps.Clone(r.pods)
	for _, pod := range listed {
		if r.supersedes(pod) {
			pods[pod.Name] = pod
		}
	}
	return slices.Collect(maps.Values(pods))
}

// finish follows the end of the Job, whose watch may have been ahead of that of its pods.
func (r *recorder) finish(ctx context.Context) {
	if r != nil {
		r.running.Wait()
		r.follower.Read(ctx)
	}
}

func (r *recorder) logOf(source logSource) string {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logs[source.key()]
}

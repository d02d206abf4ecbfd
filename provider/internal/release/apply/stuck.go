package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// An operation that doesn't wait for a StatefulSet still gives its controller this long to see the new spec.
const controllerLag = 15 * time.Second

// rollouts replaces the stuck pods of the StatefulSets that have been written. That goes on beside the rest of the
// operation, since any of its waits may be for such a set.
type rollouts struct {
	mu  sync.Mutex
	all []*rollout
}

// rollout is that of one StatefulSet.
type rollout struct {
	client
	step plan.Step
	stop context.CancelFunc
	// judged is closed once the pods have been dealt with for the first time, and stopped once that has ended.
	judged, stopped chan struct{}
	// obstacle is what the last look found and could do nothing about.
	obstacle error
}

// tend starts to look after an object that a step has just written, if it may need that.
func (r *rollouts) tend(ctx context.Context, c client, step plan.Step) {
	if !plan.MayHaveStuckPods(step) {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	one := &rollout{client: c, step: step, stop: stop, judged: make(chan struct{}), stopped: make(chan struct{})}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, one)
	go one.run(ctx)
}

// end adds to an operation's failure what still holds up its rollouts. Without a failure, that is a warning.
func (r *rollouts) end(ctx context.Context, failure error) error {
	patience, cancel := context.WithTimeout(ctx, controllerLag)
	defer cancel()
	for _, one := range r.all {
		if failure == nil {
			select {
			case <-one.judged:
			case <-patience.Done():
			}
		}
		one.stop()
		<-one.stopped
		isAwaited := !one.waits.SkipAwait && !one.waits.Skips(one.step.Key())
		switch {
		case one.obstacle == nil:
		case failure != nil:
			failure = fmt.Errorf("%w\n%s", failure, one.obstacle.Error())
		case !isAwaited:
			log.Warn(ctx, "%v", one.obstacle)
		}
	}
	r.all = nil
	return failure
}

// run looks again and again, since a pod in a crash loop can be told from one that is starting only part of the time.
func (r *rollout) run(ctx context.Context) {
	defer close(r.stopped)
	markJudged := sync.OnceFunc(func() { close(r.judged) })
	defer markJudged()
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 3*time.Second) {
		set, err := r.cluster.Get(ctx, r.step.Key(), versionOf(r.step.Object))
		switch {
		case err != nil:
			// The wait for the set reports a fault that lasts.
		case set == nil:
			return
		case !ready.Observed(set).Done:
			// Until then, the status names the unwanted revision as the wanted one.
		case !plan.IsRollingOut(set):
			r.obstacle = nil
			return
		case r.replaceStuckPods(ctx, set):
			markJudged()
		}
		if kube.Sleep(ctx, delay) != nil {
			return
		}
	}
}

// replaceStuckPods reports whether it has done all that it can for now.
func (r *rollout) replaceStuckPods(ctx context.Context, set *unstructured.Unstructured) bool {
	pods, err := podsOf(ctx, r.client, set)
	if apierrors.IsForbidden(err) {
		r.obstacle = unlistedPods(set)
	}
	if err != nil {
		return apierrors.IsForbidden(err)
	}
	stuck := plan.FindStuckPods(r.step, set, pods)
	if stuck.NeedsPartition {
		err := r.addPartition(ctx, set)
		if err == nil || isPassing(err) {
			return false
		}
		r.obstacle = fmt.Errorf("%s can't replace its stuck pods until the chart gives it `updateStrategy.rollingUpdate`: %w", r.step.Key(), err)
		return true
	}
	var obstacles []error
	for _, pod := range stuck.Spared {
		obstacles = append(obstacles, heldUp(set, pod, "it may be recovering, so it was left alone. If it is not"))
	}
	for _, pod := range stuck.Replace {
		switch err := r.deletePod(ctx, set, pod); {
		case errors.Is(err, errHoldsClaim):
			obstacles = append(obstacles, heldUp(set, pod, "a scale-down may have made it the owner of its claims. Once it is not"))
		case isPassing(err):
			return false
		case err != nil:
			obstacles = append(obstacles, heldUp(set, pod, fmt.Sprintf("it could not be deleted (%v). To replace it", err)))
		}
	}
	r.obstacle = errors.Join(obstacles...)
	return true
}

// isPassing reports a failure that the next look may not meet.
func isPassing(err error) bool {
	if err == nil {
		return false
	}
	return apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) || !kube.Refused(err)
}

var errHoldsClaim = errors.New("a claim may go with the pod")

// deletePod gives a pod its own grace period, and fails with a conflict if it has changed at all, as by becoming ready.
func (r *rollout) deletePod(ctx context.Context, set *unstructured.Unstructured, pod *corev1.Pod) error {
	claims, err := live.Heads(ctx, r.cluster, plan.ClaimsAtStake(set, pod))
	if err != nil {
		return err
	}
	for _, claim := range claims {
		if plan.MayGoWith(claim, set, pod) {
			return errHoldsClaim
		}
	}
	key := object.Key{GroupKind: object.Pod, Namespace: pod.Namespace, Name: pod.Name}
	err = r.delete(ctx, key.Stub(), metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}})
	if err == nil {
		log.Info(ctx, "replacing %s, which is stuck on a revision that %s no longer wants", key, r.step.Key())
	}
	return err
}

// addPartition writes what Kubernetes itself gives a StatefulSet that has no `updateStrategy`.
func (r *rollout) addPartition(ctx context.Context, set *unstructured.Unstructured) error {
	_, err := r.patch(ctx, r.step.Object, map[string]any{
		"metadata": map[string]any{"resourceVersion": set.GetResourceVersion()},
		"spec":     map[string]any{"updateStrategy": map[string]any{"rollingUpdate": map[string]any{"partition": 0}}},
	})
	if err == nil {
		log.Info(ctx, "giving %s the default partition of 0, without which its stuck pods would come back on their old revision", r.step.Key())
	}
	return err
}

func heldUp(set *unstructured.Unstructured, pod *corev1.Pod, why string) error {
	return fmt.Errorf("pod %s holds up %s, since it is not ready and has a revision that is no longer wanted; %s, run: kubectl delete pod -n %s %[1]s",
		pod.Name, object.KeyOf(set), why, pod.Namespace)
}

func unlistedPods(set *unstructured.Unstructured) error {
	outdated := appsv1.StatefulSetRevisionLabel + "!=" + object.Field[string](set.Object, "status", "updateRevision")
	selector := object.PodSelector(set).String() + "," + outdated
	return fmt.Errorf("these credentials can't list the pods of %s, whose rollout waits for ever for an old pod that never becomes ready. "+
		"Find it with `kubectl get pods -n %s -l '%s'`, and run: kubectl delete pod -n %[2]s NAME", object.KeyOf(set), set.GetNamespace(), selector)
}

package ready

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// lastReadTime is how long a wait goes on past its deadline, for one more read.
const lastReadTime = 5 * time.Second

// observation is the latest that is known of a target.
type observation struct {
	status   Status
	live     *unstructured.Unstructured
	recorder *recorder
	// hasSucceeded says that it was done, and had run to its end.
	hasSucceeded bool
}

// group is the targets of one API and namespace.
type group struct {
	follower *kube.Follower
	targets  []Target
}

// board holds the verdict on each target of a wait.
type board struct {
	groups    []group
	trailed   []Target
	deletions []Target
	// mayRelapse says that one target may have stopped being done by the time that another is.
	mayRelapse bool
	warn       func(key object.Key, warning string)
	// settled is signalled when the wait may be over.
	settled chan struct{}

	mu      sync.Mutex
	seen    map[object.Key]observation
	pending int
	failure bool
}

func newBoard(ctx context.Context, w Wait, targets []Target) (*board, error) {
	b := &board{seen: map[object.Key]observation{}, settled: make(chan struct{}, 1)}
	b.warn = func(key object.Key, warning string) { log.Warn(ctx, "%s %s", key, warning) }
	type scope struct {
		api       kube.API
		namespace string
	}
	scopes := map[scope]map[string]Target{}
	for _, target := range targets {
		if target.Trail != nil {
			b.trailed = append(b.trailed, target)
		} else {
			api, err := w.Cluster.API(ctx, target.Key.WithVersion(target.Version))
			if errors.Is(err, kube.ErrNotServed) && target.deleted {
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("waiting for %s: %w", target.Key, err)
			}
			s := scope{api, target.Key.Namespace}
			if scopes[s] == nil {
				scopes[s] = map[string]Target{}
			}
			scopes[s][target.Key.Name] = target
			if target.deleted {
				b.deletions = append(b.deletions, target)
			}
		}
		b.seen[target.Key] = observation{status: waiting("it has not been read yet")}
	}
	b.pending = len(b.seen)
	b.mayRelapse = len(targets) > 1 && slices.ContainsFunc(targets, func(t Target) bool { return !t.endsForGood() })
	for s, named := range scopes {
		b.addGroup(w.Cluster, kube.Watched{API: s.api, Namespace: s.namespace, HeadsOnly: w.Goal == "gone"}, named)
	}
	return b, nil
}

func (b *board) addGroup(cluster *kube.Client, watched kube.Watched, named map[string]Target) {
	seen := func(name string, live *unstructured.Unstructured) {
		target := named[name]
		b.record(target, judge(target, b.of(target.Key), live))
	}
	fault := func(err error) {
		for _, target := range named {
			known := b.of(target.Key)
			known.status = unreadable(err)
			b.record(target, known)
		}
	}
	watched.Names = slices.Collect(maps.Keys(named))
	b.groups = append(b.groups, group{cluster.Follower(watched, seen, fault), slices.Collect(maps.Values(named))})
}

// endsForGood reports a target that stays done once it is: a deletion, or the outcome of a Job or a Pod.
func (t Target) endsForGood() bool { return t.deleted || t.Trail != nil }

// judge gives the verdict on an object, which is nil if it doesn't exist.
func judge(target Target, before observation, live *unstructured.Unstructured) observation {
	switch {
	case live == nil && target.deleted:
		return observation{status: done}
	case live == nil && before.hasSucceeded:
		// What has run to its end may be cleaned up.
		return observation{status: done, hasSucceeded: true}
	case live == nil:
		return observation{status: waiting("it doesn't exist")}
	}
	now := observation{status: done, live: live}
	if !before.status.Done || !staysDone(before.live, live) {
		now.status = target.Check(live)
	}
	now.hasSucceeded = now.status.Done && object.HasSucceeded(live.Object)
	return now
}

// staysDone reports an object that is unchanged, or a Pod that has lost its Ready condition only by running to its end.
func staysDone(was, now *unstructured.Unstructured) bool {
	isUnchanged := was != nil && now.GetResourceVersion() == was.GetResourceVersion()
	return isUnchanged || object.KeyOf(now).GroupKind == object.Pod && object.HasSucceeded(now.Object)
}

// settle returns once all targets are done, one has failed or ctx has ended. Each watch lags by a time of its own, so
// when they say that all is done, a read has to confirm it.
func (b *board) settle(ctx context.Context) {
	for {
		if b.read(ctx); b.isSettled() {
			return
		}
		b.follow(ctx)
		if isFinal := b.hasFailure() || !b.mayRelapse; isFinal || ctx.Err() != nil {
			return
		}
	}
}

func (b *board) read(ctx context.Context) {
	_ = kube.Each(ctx, b.groups, func(_ int, g group) error {
		g.follower.Read(ctx)
		return nil
	})
	for _, target := range b.trailed {
		seen, _ := target.Trail.judge(target.Check)
		b.record(target, seen)
	}
}

// readAtDeadline keeps a wait from timing out on what a watch has not brought.
func (b *board) readAtDeadline(ctx context.Context) {
	ctx, cancel := kube.WithTimeout(ctx, lastReadTime)
	defer cancel()
	_ = kube.Each(ctx, b.trailed, func(_ int, target Target) error {
		if !b.of(target.Key).status.Done {
			target.Trail.read(ctx)
		}
		return nil
	})
	b.read(ctx)
}

// follow takes in changes until the board is settled or ctx has ended.
func (b *board) follow(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, g := range b.groups {
		// A group that is done is left to the read that confirms the end of the wait.
		if slices.ContainsFunc(g.targets, func(t Target) bool { return !b.of(t.Key).status.Done }) {
			running.Go(func() { g.follower.Run(ctx) })
		}
	}
	for _, target := range b.trailed {
		running.Go(func() {
			for ctx.Err() == nil {
				seen, changed := target.Trail.judge(target.Check)
				b.record(target, seen)
				select {
				case <-changed:
				case <-ctx.Done():
				}
			}
		})
	}
	for ctx.Err() == nil && !b.isSettled() {
		select {
		case <-b.settled:
		case <-time.After(time.Second):
			b.judgeDeletionsAgain()
		case <-ctx.Done():
		}
	}
}

// judgeDeletionsAgain asks the cluster nothing. A grace period runs out without any change to the pod.
func (b *board) judgeDeletionsAgain() {
	for _, target := range b.deletions {
		if seen := b.of(target.Key); seen.live != nil && !seen.status.Done && target.Check(seen.live).Done {
			b.record(target, observation{status: done})
		}
	}
}

// record notes a verdict. A failure is final.
func (b *board) record(target Target, now observation) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.seen[target.Key].status
	// With no other target to be done at the same moment, once is enough.
	isOver := before.Done && (target.endsForGood() || !b.mayRelapse)
	if before.Failed || isOver {
		return
	}
	if now.status.Warning != "" {
		b.warn(target.Key, now.status.Warning)
	}
	b.seen[target.Key] = now
	if before.Done {
		b.pending++
	}
	if now.status.Done {
		b.pending--
	}
	b.failure = b.failure || now.status.Failed
	if b.pending == 0 || b.failure {
		select {
		case b.settled <- struct{}{}:
		default:
		}
	}
}

func (b *board) of(key object.Key) observation {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.seen[key]
}

func (b *board) isSettled() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pending == 0 || b.failure
}

func (b *board) hasFailure() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failure
}

// open returns the targets that are not done.
func (b *board) open() map[object.Key]observation {
	b.mu.Lock()
	defer b.mu.Unlock()
	open := maps.Clone(b.seen)
	maps.DeleteFunc(open, func(_ object.Key, o observation) bool { return o.status.Done })
	return open
}

package kube

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// Pace is the time until the next look at something that has been awaited for so long. It starts near Helm's two seconds,
// and looking late costs a tenth of a long wait at most.
func Pace(waited time.Duration) time.Duration {
	return min(max(time.Second, min(waited, 2*time.Second), waited/10), 15*time.Second)
}

// Follower reports objects as they are now, and again on each change. An absent object is reported as nil. A fault is
// reported and then retried. Only one of its methods may run at a time.
type Follower struct {
	client  *Client
	watched Watched
	options metav1.ListOptions
	named   map[string]bool
	seen    func(string, *unstructured.Unstructured)
	fault   func(error)

	// resumable says that a watch can go on from since. Otherwise the objects are read first.
	resumable bool
	// polls says that listing is forbidden.
	polls bool
	// trustedSince is when a watch was last found to be behind. The longer ago that is, the less often it is checked.
	trustedSince time.Time

	// mu guards what a watch and its check share.
	mu sync.Mutex
	// since is where the next watch starts, so that a broken one loses no change.
	since string
	// versions has the resource version at which each object that exists was last reported.
	versions map[string]string
	// nextCheck is put off by each event, since a watch that brings events is not stuck.
	nextCheck time.Time
}

// Follower makes no request yet.
func (c *Client) Follower(w Watched, seen func(name string, live *unstructured.Unstructured), fault func(error)) *Follower {
	f := &Follower{client: c, watched: w, seen: seen, fault: fault, named: map[string]bool{}, versions: map[string]string{}}
	for _, name := range w.Names {
		f.named[name] = true
	}
	f.options.LabelSelector = w.Labels
	if len(w.Names) == 1 {
		f.options.FieldSelector = fields.OneTermEqualSelector("metadata.name", w.Names[0]).String()
	}
	if w.From != nil {
		f.since = w.From.GetResourceVersion()
		f.versions[w.From.GetName()] = f.since
		f.resumable = true
	}
	f.checkSoon()
	return f
}

// Read reports the objects as they are now, or a fault.
func (f *Follower) Read(ctx context.Context) {
	f.resumable = false
	present, version, err := f.fetch(ctx)
	if err != nil {
		if ctx.Err() == nil {
			f.fault(err)
		}
		return
	}
	if f.hasMissedAnEnd(present) {
		f.replay(ctx)
	}
	for _, name := range slices.Concat(f.watched.Names, slices.Collect(maps.Keys(f.versions))) {
		if _, listed := present[name]; !listed {
			present[name] = nil
		}
	}
	for name, live := range present {
		f.report(name, live)
	}
	if !f.polls {
		f.since = version
		f.resumable = true
	}
}

// Run reports each later change, until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	for delay := firstDelay; ctx.Err() == nil; delay = min(2*delay, time.Second) {
		if f.resumable && f.watchUntilBehind(ctx) {
			f.checkSoon()
			f.Read(ctx)
		} else if Sleep(ctx, delay) == nil && !f.resumable {
			f.Read(ctx)
		}
	}
}

func (f *Follower) checkSoon() {
	f.trustedSince = time.Now()
	f.putOffCheck()
}

func (f *Follower) putOffCheck() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nextCheck = time.Now().Add(Pace(time.Since(f.trustedSince)))
}

func (f *Follower) untilCheck() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Until(f.nextCheck)
}

// watchUntilBehind gives up a watch once a read shows a change that it has not brought. A proxy that buffers responses
// holds back a watch's events, or even its headers, and nothing else tells that from a cluster where nothing happens.
func (f *Follower) watchUntilBehind(ctx context.Context) (behind bool) {
	watching, stop := context.WithCancel(ctx)
	options := f.options
	options.ResourceVersion = f.since
	var checks sync.WaitGroup
	checks.Go(func() {
		defer stop()
		for !behind && Sleep(watching, f.untilCheck()) == nil {
			if f.untilCheck() <= 0 {
				behind = !f.isCurrent(ctx) && ctx.Err() == nil
				f.putOffCheck()
			}
		}
	})
	f.resumable = f.watch(watching, options)
	stop()
	checks.Wait()
	return behind
}

// isCurrent compares what has been reported with the objects' metadata, which is one small request.
func (f *Follower) isCurrent(ctx context.Context) bool {
	list, err := f.client.Heads(f.watched.API, f.watched.Namespace).List(ctx, f.options)
	if err != nil {
		return false
	}
	versions := map[string]string{}
	for _, head := range list.Items {
		if f.wants(head.Name) {
			versions[head.Name] = head.ResourceVersion
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !maps.Equal(versions, f.versions) {
		return false
	}
	// The server keeps only a few minutes of changes.
	f.since = list.ResourceVersion
	return true
}

// hasMissedAnEnd reports a read that came too late to show an object as it was before its deletion, where that is wanted.
func (f *Follower) hasMissedAnEnd(present map[string]*unstructured.Unstructured) bool {
	if from := f.watched.From; from != nil {
		now := present[from.GetName()]
		return now == nil || now.GetUID() != from.GetUID() || now.GetDeletionTimestamp() != nil
	}
	isMissing := func(name string) bool { return present[name] == nil }
	return f.watched.Labels != "" && slices.ContainsFunc(slices.Collect(maps.Keys(f.versions)), isMissing)
}

// replay asks for the changes that a read has skipped, in a watch that the server ends, so that a proxy hands it over.
func (f *Follower) replay(ctx context.Context) {
	ctx, cancel := WithTimeout(ctx, 4*time.Second)
	defer cancel()
	options := f.options
	options.ResourceVersion = f.since
	options.TimeoutSeconds = new(int64(1))
	f.watch(ctx, options)
}

// watch reports the events of one watch, and whether another can go on where it ended.
func (f *Follower) watch(ctx context.Context, options metav1.ListOptions) (resumable bool) {
	open := f.client.Resource(f.watched.API, f.watched.Namespace).Watch
	if f.watched.HeadsOnly {
		open = f.client.Heads(f.watched.API, f.watched.Namespace).Watch
	}
	watcher, err := open(ctx, options)
	if err != nil {
		// Reading again after a delay still makes progress, as when RBAC allows list but not watch.
		return false
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error {
			// Any other error says that the server no longer has the changes since then.
			return apierrors.IsInternalError(apierrors.FromObject(event.Object))
		}
		if changed, ok := event.Object.(metav1.Object); ok {
			f.mu.Lock()
			f.since = changed.GetResourceVersion()
			f.mu.Unlock()
			f.putOffCheck()
		}
		if live := f.pick(event.Object); live != nil {
			f.report(live.GetName(), live)
			if event.Type == watch.Deleted {
				f.report(live.GetName(), nil)
			}
		}
	}
	return true
}

func (f *Follower) report(name string, live *unstructured.Unstructured) {
	f.mu.Lock()
	if live == nil {
		delete(f.versions, name)
	} else {
		f.versions[name] = live.GetResourceVersion()
	}
	f.mu.Unlock()
	f.seen(name, live)
}

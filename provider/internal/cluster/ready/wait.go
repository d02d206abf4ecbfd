// Package ready waits for objects to become ready or to go, and explains a wait that fails.
package ready

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Status is a verdict on one object.
type Status struct {
	Done bool
	// Failed says that waiting longer is no use.
	Failed bool
	Reason string
	// Warning, if set, follows the object's name in a message to the user.
	Warning string
}

var done = Status{Done: true}

func waiting(format string, args ...any) Status { return Status{Reason: fmt.Sprintf(format, args...)} }

func failed(reason string) Status { return Status{Failed: true, Reason: reason} }

func unreadable(err error) Status {
	return Status{Failed: apierrors.IsForbidden(err), Reason: "it can't be read: " + err.Error()}
}

// Check judges an object that exists.
type Check func(*unstructured.Unstructured) Status

// Target is an object to wait for.
type Target struct {
	Key object.Key
	// Version is the API version to read it at, if that is served.
	Version string
	Check   Check
	// Trail, if set, has been following the object since it was written.
	Trail *Trail
	// deleted says that the wait is for the object to go.
	deleted bool
}

// Gone is the target for an object that was deleted. A new object of the same name doesn't count.
func Gone(key object.Key, version, uid string) Target {
	return Target{Key: key, Version: version, deleted: true, Check: func(u *unstructured.Unstructured) Status {
		if string(u.GetUID()) != uid {
			return done
		}
		return waiting("%s", whyNotGone(u))
	}}
}

// ErrTimeout marks a wait that ran out of time, as opposed to one that saw a failure.
var ErrTimeout = errors.New("timed out")

// Wait is one wait for some objects.
type Wait struct {
	Cluster *kube.Client
	// Stage starts the progress line.
	Stage string
	// Goal completes "is not ...": "ready", "finished" or "gone".
	Goal    string
	Timeout time.Duration
}

// Halved is the wait with half the time, for a gate that must leave the rest for what follows.
func (w Wait) Halved() Wait {
	w.Timeout /= 2
	return w
}

type observation struct {
	status Status
	live   *unstructured.Unstructured
}

var unread = observation{status: waiting("it has not been read yet")}

type board struct {
	mu      sync.Mutex
	open    map[object.Key]observation
	changed chan struct{}
	warn    func(key object.Key, warning string)
}

// For returns when all targets are done, one has failed or the time is up.
func (w Wait) For(ctx context.Context, targets []Target) error {
	watching, cancel := context.WithTimeoutCause(ctx, w.Timeout, ErrTimeout)
	defer cancel()
	b := &board{open: map[object.Key]observation{}, changed: make(chan struct{}, 1)}
	b.warn = func(key object.Key, warning string) { log.Warn(ctx, "%s %s", key, warning) }
	if err := w.watch(watching, b, targets); err != nil {
		return err
	}
	// The first line is held back, since most waits end at once.
	progress := time.NewTicker(300 * time.Millisecond)
	defer progress.Stop()
	var lastWords atomic.Pointer[string]
	if len(targets) == 1 && targets[0].Trail != nil {
		go followLog(watching, w.Cluster, targets[0].Trail, &lastWords)
	}
	for shown := ""; ; {
		switch open, failure := b.count(); {
		case open == 0:
			return nil
		case failure:
			return w.explain(ctx, b.snapshot(), nil)
		}
		select {
		case <-b.changed:
		case <-progress.C:
			line := w.line(b.snapshot())
			if words := lastWords.Load(); words != nil {
				line += ": " + *words
			}
			if line != shown {
				shown = line
				log.Status(ctx, "%s", line)
			}
		case <-watching.Done():
			return w.explain(ctx, b.snapshot(), context.Cause(watching))
		}
	}
}

// watch opens one watch for each API and namespace among the targets.
func (w Wait) watch(ctx context.Context, b *board, targets []Target) error {
	type scope struct {
		api       kube.API
		namespace string
	}
	scopes := map[scope]map[string]Target{}
	var trailed []Target
	for _, target := range targets {
		if target.Trail != nil {
			trailed = append(trailed, target)
			b.open[target.Key] = unread
			continue
		}
		api, err := w.Cluster.API(ctx, target.Key.WithVersion(target.Version))
		if errors.Is(err, kube.ErrNotServed) && target.deleted {
			continue
		}
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", target.Key, err)
		}
		s := scope{api, target.Key.Namespace}
		if scopes[s] == nil {
			scopes[s] = map[string]Target{}
		}
		scopes[s][target.Key.Name] = target
		b.open[target.Key] = unread
	}
	for _, target := range trailed {
		go target.Trail.judge(ctx, target.Check, func(status Status, live *unstructured.Unstructured) { b.record(target.Key, status, live) })
	}
	for s, named := range scopes {
		seen := func(name string, live *unstructured.Unstructured) {
			b.record(named[name].Key, judge(named[name], live), live)
		}
		fault := func(err error) {
			for _, target := range named {
				b.record(target.Key, unreadable(err), nil)
			}
		}
		watched := kube.Watched{API: s.api, Namespace: s.namespace, Names: slices.Collect(maps.Keys(named)), HeadsOnly: w.Goal == "gone"}
		go w.Cluster.Follow(ctx, watched, seen, fault)
	}
	return nil
}

func judge(target Target, live *unstructured.Unstructured) Status {
	switch {
	case live != nil:
		return target.Check(live)
	case target.deleted:
		return done
	}
	return waiting("it doesn't exist")
}

// record notes a verdict. Done and Failed are final.
func (b *board) record(key object.Key, status Status, live *unstructured.Unstructured) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if before, open := b.open[key]; !open || before.status.Failed {
		return
	}
	if status.Warning != "" {
		b.warn(key, status.Warning)
	}
	if status.Done {
		delete(b.open, key)
	} else {
		b.open[key] = observation{status: status, live: live}
	}
	if len(b.open) == 0 || status.Failed {
		select {
		case b.changed <- struct{}{}:
		default:
		}
	}
}

func (b *board) count() (open int, failure bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.open {
		failure = failure || s.status.Failed
	}
	return len(b.open), failure
}

func (b *board) snapshot() map[object.Key]observation {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.open)
}

func (w Wait) line(open map[object.Key]observation) string {
	keys := slices.SortedFunc(maps.Keys(open), object.Compare)
	if len(keys) == 1 {
		return fmt.Sprintf("%s: waiting for %s (%s)", w.Stage, keys[0], open[keys[0]].status.Reason)
	}
	return fmt.Sprintf("%s: waiting for %s", w.Stage, log.Some(keys, 2))
}

// Package ready waits for objects to become ready or to go, and explains a wait that fails.
package ready

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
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
func Gone(key object.Key, version, uid string, now func() time.Time) Target {
	return Target{Key: key, Version: version, deleted: true, Check: func(u *unstructured.Unstructured) Status {
		if string(u.GetUID()) != uid {
			return done
		}
		return waiting("%s", whyNotGone(u, now()))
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

// For returns when all targets are done at the same moment, one has failed or the time is up.
func (w Wait) For(ctx context.Context, targets []Target) error {
	b, err := newBoard(ctx, w, targets)
	if err != nil || b.isSettled() {
		return err
	}
	waiting, stop := context.WithTimeoutCause(ctx, w.Timeout, ErrTimeout)
	defer stop()
	var reporting sync.WaitGroup
	reporting.Go(func() { w.report(waiting, b) })
	b.settle(waiting)
	cause := context.Cause(waiting)
	stop()
	reporting.Wait()
	if cause != nil && ctx.Err() == nil {
		b.readAtDeadline(ctx)
	}
	if b.hasFailure() {
		cause = nil
	}
	return w.explain(ctx, b.open(), cause)
}

package lifecycle

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
)

// tripwire holds a release at its nth write until the provider has been killed. That lets each of the releases in one
// process die at a point of its own.
type tripwire struct {
	at int
	// fate says whether the write that tripped it reaches the API server.
	fate   faultproxy.Fault
	opened chan struct{}
	open   func()

	mu    sync.Mutex
	seen  int
	cause *faultproxy.Request
}

// newTripwire makes a tripwire for the given write, counted from 1. One for write 0 only counts.
func newTripwire(at int, fate faultproxy.Fault) *tripwire {
	opened := make(chan struct{})
	return &tripwire{at: at, fate: fate, opened: opened, open: sync.OnceFunc(func() { close(opened) })}
}

func (w *tripwire) decide(r faultproxy.Request) faultproxy.Fault {
	lease := strings.Contains(r.Path, "/leases")
	// Renewals go on, as they would until the kill, so the next run has a whole Lease to wait for.
	renewal := lease && (r.Method == http.MethodPut || r.Method == http.MethodPatch)
	select {
	case <-w.opened:
		return faultproxy.None
	default:
	}
	if r.Write == 0 || renewal {
		return faultproxy.None
	}
	fault := w.step(r, lease && r.Method == http.MethodDelete)
	if fault != faultproxy.None {
		<-w.opened
	}
	return fault
}

// step counts a write, unless a random fault will make the provider send it again.
//
// Unlocking is no kill point, since the provider would soon stop waiting for it. It only catches a run that needed
// fewer writes than the clean one.
func (w *tripwire) step(r faultproxy.Request, unlock bool) faultproxy.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.cause != nil:
		return faultproxy.DropBefore
	case unlock && w.at > 0:
		w.cause, w.fate = &r, faultproxy.DropAfter
		return w.fate
	case unlock, r.Drawn != faultproxy.None && r.Drawn != faultproxy.CutWatch:
		return faultproxy.None
	}
	if w.seen++; w.seen != w.at {
		return faultproxy.None
	}
	w.cause = &r
	return w.fate
}

func (w *tripwire) tripped() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cause != nil
}

func (w *tripwire) steps() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}

func (w *tripwire) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprintf("write %d, %s %s (%s)", w.seen, w.cause.Method, w.cause.Path, w.fate)
}

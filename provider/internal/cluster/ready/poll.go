package ready

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// APIs waits until discovery lists each "group/version" or "group/version/Kind". A CRD's kinds are listed only once it
// is Established. Discovery can't be watched, so it is polled. Once the wait drags on, stuck is told those that are missing,
// ever less often, and may end it with an error.
func (w Wait) APIs(ctx context.Context, names []string, stuck func(missing []string) error) error {
	return w.apis(ctx, names, 0, stuck)
}

// AnyAPI waits until discovery lists one of the APIs.
func (w Wait) AnyAPI(ctx context.Context, names []string) error {
	return w.apis(ctx, names, len(names)-1, nil)
}

// apis waits until no more than spare of the APIs are missing.
func (w Wait) apis(ctx context.Context, names []string, spare int, stuck func(missing []string) error) error {
	start := time.Now()
	deadline := start.Add(w.Timeout)
	nextWord := start.Add(3 * time.Second)
	nextLook := nextWord
	for len(names) > 0 {
		// The whole list is long on a large cluster, and is needless while one API that must come is missing.
		// CRDs are served in the order of their writes, so the last is the one to ask for.
		needsAll := spare == 0
		hasNothingToSay := time.Now().Before(nextWord) && time.Now().Before(deadline)
		if needsAll && hasNothingToSay && w.Cluster.Lacks(ctx, names[len(names)-1]) {
			if err := pause(ctx, start); err != nil {
				return err
			}
			continue
		}
		catalog, err := w.Cluster.Rediscover(ctx)
		if err != nil {
			return err
		}
		if names = slices.DeleteFunc(slices.Clone(names), catalog.Serves); len(names) <= spare {
			break
		}
		if time.Now().After(deadline) {
			return &waitError{cause: ErrTimeout, text: fmt.Sprintf("the cluster doesn't serve %s after %s", log.Some(names, 10), w.Timeout)}
		}
		if time.Now().After(nextWord) {
			nextWord = time.Now().Add(time.Second)
			log.Status(ctx, "%s: waiting for the API %s", w.Stage, log.Some(names, 2))
		}
		// A look may read whole CRDs, which slows the very server that is still at work on them.
		if stuck != nil && time.Now().After(nextLook) {
			nextLook = time.Now().Add(min(time.Since(start), 15*time.Second))
			if err := stuck(names); err != nil {
				return err
			}
		}
		if err := pause(ctx, start); err != nil {
			return err
		}
	}
	return nil
}

// pause grows with the wait, so that looking late costs a twentieth of a long one at most.
func pause(ctx context.Context, start time.Time) error {
	return kube.Sleep(ctx, min(max(time.Since(start)/20, 100*time.Millisecond), time.Second))
}

// Appear waits for objects to exist, and returns why each of those that didn't is out of reach.
// Their kinds may not be served yet, so they can't be watched.
func (w Wait) Appear(ctx context.Context, keys []object.Key) (map[object.Key]error, error) {
	deadline := time.Now().Add(w.Timeout)
	var mu sync.Mutex
	absent := map[object.Key]error{}
	return absent, kube.Each(ctx, keys, func(_ int, key object.Key) error {
		for delay := 50 * time.Millisecond; ; delay = min(2*delay, time.Second) {
			head, err := w.Cluster.Head(ctx, key, "")
			if head == nil && err == nil && time.Now().After(deadline) {
				err = errAbsent
			}
			if errors.Is(err, errAbsent) || apierrors.IsForbidden(err) {
				mu.Lock()
				defer mu.Unlock()
				absent[key] = err
				return nil
			}
			if head != nil || err != nil {
				return err
			}
			log.Status(ctx, "%s: waiting for %s to exist", w.Stage, key)
			if err := kube.Sleep(ctx, delay); err != nil {
				return err
			}
		}
	})
}

var errAbsent = errors.New("it didn't appear within half of the timeout")

package ready

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// APIs waits until discovery lists each "group/version" or "group/version/Kind". A CRD's kinds are listed only once it
// is Established. Discovery can't be watched, so it is polled. Once the wait drags on, stuck may end it with an error.
func (w Wait) APIs(ctx context.Context, names []string, stuck func() error) error {
	return w.apis(ctx, names, 0, stuck)
}

// AnyAPI waits until discovery lists one of the APIs.
func (w Wait) AnyAPI(ctx context.Context, names []string) error {
	return w.apis(ctx, names, len(names)-1, nil)
}

// apis waits until no more than spare of the APIs are missing.
func (w Wait) apis(ctx context.Context, names []string, spare int, stuck func() error) error {
	start := time.Now()
	deadline := start.Add(w.Timeout)
	nextWord := start.Add(3 * time.Second)
	for len(names) > 0 {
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
			if stuck != nil {
				if err := stuck(); err != nil {
					return err
				}
			}
		}
		// Looking late costs a twentieth of a long wait at most.
		if err := kube.Sleep(ctx, min(max(time.Since(start)/20, 100*time.Millisecond), time.Second)); err != nil {
			return err
		}
	}
	return nil
}

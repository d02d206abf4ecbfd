package ready

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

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

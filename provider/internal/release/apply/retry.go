package apply

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// For about this long after a CRD changes, an API server may still judge instances by the old one.
const schemaLag = 2 * time.Second

// A write or a deletion that loses a race with another writer is tried again this often.
const races = 8

// isExact reports whether a try, counted from 1, insists on the version of the object that it was decided by.
// The later ones don't, since an object whose status never stands still must be written or deleted some time.
func isExact(try int) bool { return try < races/2 }

// retry gets a request past what time will cure: a webhook that is not answering, a race with another writer, or a
// schema that has only just changed.
func (c client) retry(ctx context.Context, key object.Key, do func(again bool) error) error {
	deadline := time.Now().Add(c.waits.Timeout)
	delay := 25 * time.Millisecond
	lost := 0
	for again := false; ; again = true {
		err := do(again)
		switch {
		case kube.WebhookDown(err) && time.Now().Before(deadline):
			log.Status(ctx, "waiting for a webhook to answer about %s", key)
		case isLostRace(err) && lost < races:
			lost++
		case c.schemaMayLag(key, err):
		default:
			return err
		}
		if stopped := kube.Sleep(ctx, delay); stopped != nil {
			return fmt.Errorf("%w, after: %w", stopped, err)
		}
		delay = min(2*delay, time.Second)
	}
}

func isLostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func (c client) schemaMayLag(key object.Key, err error) bool {
	bySchema := apierrors.IsInvalid(err) || apierrors.IsNotFound(err)
	isFresh := time.Since(time.Unix(0, c.writer.CRDChanged.Load())) < schemaLag
	return bySchema && isFresh && !object.BuiltIn(key.Group)
}

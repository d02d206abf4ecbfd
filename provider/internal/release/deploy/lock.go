package deploy

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// storeOf gives the means to write to a prepared release.
func storeOf(p *release.Prepared) (store.Store, error) {
	writer, err := write.To(p.Spec.Cluster.Client)
	return store.Store{Reader: p.Storage, Writer: writer}, err
}

func lock(ctx context.Context, s release.Spec, records store.Store) (locked context.Context, unlock func(), err error) {
	patience := min(s.Waits.Timeout, cmp.Or(s.Deadline, s.Waits.Timeout))
	return records.Lock(ctx, s.Owner.Name, patience)
}

// underLock asks for the same again, after someone else has written to the release and may have changed the cluster's APIs.
// Its context must have the first deadline.
func underLock(s release.Spec, records store.Store) release.Spec {
	s.Driver = records.Driver
	s.Began = time.Now()
	return s
}

// awaitOtherTools returns the history once no other tool is at work on the release, or its record is older than the timeout.
func awaitOtherTools(ctx context.Context, records storage.Reader, timeout time.Duration) (storage.History, error) {
	for told := false; ; told = true {
		history, err := records.History(ctx)
		latest := history.Latest()
		if err != nil || !latest.Contested() {
			return history, err
		}
		if records.Cluster.Now().Sub(latest.Touched()) > timeout {
			log.Warn(ctx, "recovering revision %d, which another tool left %s more than %s ago", latest.Revision, latest.Status, timeout)
			return history, nil
		}
		if !told {
			log.Info(ctx, "waiting for another tool, whose revision %d is %s; it counts as abandoned after %s", latest.Revision, latest.Status, timeout)
		}
		if err := kube.Sleep(ctx, 500*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// saveAfterFailure stores a record although the operation may have been stopped, unless the release is no longer its to write.
func saveAfterFailure(locked context.Context, records store.Store, record *storage.Record, status, description string) error {
	ctx, cancel := kube.ForCleanup(locked, 10*time.Second)
	defer cancel()
	record.SetStatus(status, description)
	err := records.Save(ctx, record)
	if errors.Is(err, store.ErrLockLost) {
		return records.FailAbandoned(ctx, record.Revision(), description)
	}
	return err
}

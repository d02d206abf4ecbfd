package store

import (
	"context"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// FailAbandoned marks a pending revision as failed, for an operation that has lost its lock. It takes the lock anew, and
// so does nothing unless that is free: whoever holds it now will resume the revision or close it.
func (s Store) FailAbandoned(ctx context.Context, revision int, description string) error {
	l := s.newLock("a failed operation")
	// The guard of the lock that was lost lets no write through.
	ctx = kube.WithGuard(ctx, nil)
	if l.create(ctx) != nil {
		return nil //nolint:nilerr // The operation's own error says that the lock was lost.
	}
	ctx, unlock := l.hold(ctx)
	defer unlock()
	// Another run may have come and gone, so only what is stored now counts.
	history, err := s.History(ctx)
	latest := history.Latest()
	isAbandoned := latest.Revision == revision && latest.Ours() && strings.HasPrefix(latest.Status, "pending-")
	if err != nil || !isAbandoned {
		return err
	}
	record, err := s.Load(ctx, revision)
	if err != nil {
		return err
	}
	record.SetStatus(storage.Failed, description)
	return s.Save(ctx, record)
}

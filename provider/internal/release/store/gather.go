package store

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Gather copies those of a history's records that are kept in another namespace into the release's own.
// The originals stay, since they are another tool's.
func (s Store) Gather(ctx context.Context, history storage.History) error {
	for _, head := range history {
		if head.Release == s.Release {
			continue
		}
		record, err := s.Beside(head).Load(ctx, head.Revision)
		if err != nil {
			return err
		}
		if err := s.put(ctx, record, true); !apierrors.IsAlreadyExists(err) && err != nil {
			return s.writing(head.Revision, err)
		}
	}
	return nil
}

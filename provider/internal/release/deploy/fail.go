package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

const attemptFailed = "the last attempt failed"

// fail records that a revision has failed, and undoes it if the chart is atomic.
func fail(locked context.Context, records store.Store, p *release.Prepared, state *release.State, cause error) (*release.State, error) {
	state.LastApplied = time.Now()
	state.Unsettled = attemptFailed
	state.Status.Status = storage.Failed
	// The last good revision is still in effect, and the next diff starts from it.
	state.InheritSecrets(p.Spec.Before())
	state.AddEarlier(p.Earlier)
	err := markFailed(locked, records, p.Record, p.Operation, cause)
	canUndo := err == nil && locked.Err() == nil
	if !p.Spec.Policy.Atomic || !canUndo {
		return state, errors.Join(cause, err)
	}
	return undo(locked, records, p, state, cause)
}

func markFailed(locked context.Context, records store.Store, record *storage.Record, operation plan.Operation, cause error) error {
	reason, _, _ := strings.Cut(log.Secrets(locked).Clean(cause.Error()), "\n")
	return saveAfterFailure(locked, records, record, storage.Failed, fmt.Sprintf("%s failed: %.300s", title(operation), reason))
}

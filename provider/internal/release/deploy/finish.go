package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/store"
)

// markDeployed stores that a revision has succeeded.
func markDeployed(ctx context.Context, records store.Store, record *storage.Record, description string) error {
	labels := maps.Clone(record.Labels())
	record.Labels().ForgetExisted()
	record.Labels().ForgetLeaving()
	record.SetStatus(storage.Deployed, description)
	err := records.Save(ctx, record)
	if err != nil {
		// The revision now counts as failed, and undoing it must still spare what was there before.
		record.Labels().Apply(labels)
	}
	return err
}

// tidy deletes or retires the revisions before a deployed one, of which some may be open already.
// Each write stands alone, so a kill between two does no harm.
func tidy(ctx context.Context, records store.Store, deployed *storage.Record, history storage.History, opened []*storage.Record, maxHistory int) error {
	excess, kept := trim(history, deployed.Revision(), maxHistory)
	if err := records.Delete(ctx, excess); err != nil {
		return err
	}
	for _, head := range kept {
		if err := retire(ctx, records, head, opened); err != nil {
			return err
		}
	}
	return nil
}

// trim parts the revisions before a deployed one into those that maxHistory leaves no room for, and the rest.
func trim(history storage.History, deployed, maxHistory int) (excess, kept storage.History) {
	old := slices.DeleteFunc(slices.Clone(history), func(head storage.Head) bool { return head.Revision >= deployed })
	if maxHistory <= 0 {
		return nil, old
	}
	count := max(0, len(old)+1-maxHistory)
	return old[:count], old[count:]
}

// retire gives an earlier revision its final status.
func retire(ctx context.Context, records store.Store, head storage.Head, opened []*storage.Record) (err error) {
	if head.Status != storage.Deployed && !head.Busy() {
		return records.LabelRevision(ctx, head.Revision, head.Labels.Unsalted())
	}
	var record *storage.Record
	if i := slices.IndexFunc(opened, func(r *storage.Record) bool { return r.Revision() == head.Revision }); i >= 0 {
		record = opened[i]
	} else if record, err = records.Load(ctx, head.Revision); err != nil {
		return err
	}
	if strings.HasPrefix(head.Status, "pending-") {
		record.SetStatus(storage.Failed, "Interrupted")
	} else {
		record.SetStatus(storage.Superseded, record.Helm.Info.Description)
	}
	return records.Save(ctx, record)
}

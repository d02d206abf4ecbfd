package release

import (
	"context"
	"errors"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// awaitOutstanding returns the model once it has those of the dependencies' promised APIs that the chart needs.
// A promise may be broken, and Helm wouldn't wait at all, so after the timeout the chart is rendered with what there is.
func (t *Task) awaitOutstanding(ctx context.Context, want *Want, at draft.Options) (*model.Model, error) {
	deadline := time.Now().Add(t.Waits.Timeout)
	for {
		outstanding := at.Model.Outstanding()
		if len(outstanding) == 0 || !draft.NeedsOutstanding(ctx, want.Draft, at) {
			return at.Model, nil
		}
		err := ready.Wait{Cluster: t.Cluster, Stage: "dependencies", Timeout: time.Until(deadline)}.AnyAPI(ctx, outstanding)
		if errors.Is(err, ready.ErrTimeout) {
			log.Warn(ctx, "going on without %s, which a dependency was to bring and the cluster doesn't serve after %s",
				log.Some(outstanding, 10), t.Waits.Timeout)
			return at.Model, nil
		}
		if err != nil {
			return nil, err
		}
		catalog, err := t.Cluster.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		at.Model = at.Model.Over(catalog)
	}
}

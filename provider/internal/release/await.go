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

// awaitPromisedAPIs returns the model once it has those of the dependencies' promised APIs that the chart needs.
// A promise may be broken, and Helm wouldn't wait options all, so after the timeout the chart is rendered with what there is.
func awaitPromisedAPIs(ctx context.Context, s Spec, options draft.Options) (*model.Model, error) {
	deadline := time.Now().Add(s.Waits.Timeout)
	for {
		outstanding := options.Model.Outstanding()
		if len(outstanding) == 0 || !draft.NeedsOutstanding(ctx, s.Render, options) {
			return options.Model, nil
		}
		err := ready.Wait{Cluster: s.Cluster.Client, Stage: "dependencies", Timeout: time.Until(deadline)}.AnyAPI(ctx, outstanding)
		if errors.Is(err, ready.ErrTimeout) {
			log.Warn(ctx, "going on without %s, which a dependency was to bring and the cluster doesn't serve after %s",
				log.Some(outstanding, 10), s.Waits.Timeout)
			return options.Model, nil
		}
		if err != nil {
			return nil, err
		}
		catalog, err := s.Cluster.Client.Catalog(ctx)
		if err != nil {
			return nil, err
		}
		options.Model = options.Model.Over(catalog)
	}
}

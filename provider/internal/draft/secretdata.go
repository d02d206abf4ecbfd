package draft

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/render"
)

// SecretData returns what the Secrets of a first install would hold, on a cluster that has any API.
func (in Input) SecretData(ctx context.Context, on *model.Model) (data []string, err error) {
	d := &Draft{in: in, at: Moment{Model: on, Revision: 1, Operation: change.Install, Preview: true}, lookups: on.Lookups(ctx, true)}
	record, err := d.render(ctx, variant{standIn: standIns[0]}, func(_ *render.Chart, options *render.Options) {
		options.EveryAPI = true
		options.OnlySecrets = true
	})
	if err != nil {
		return nil, fmt.Errorf("looking for Secrets: %w", err)
	}
	for _, o := range record.All() {
		data = append(data, object.SecretData(o.Unstructured)...)
	}
	return data, nil
}

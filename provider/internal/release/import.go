package release

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/carried"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Import describes an existing release, and returns the values that it was given.
func Import(ctx context.Context, s Spec) (*State, map[string]any, error) {
	s.Mode = Apply
	s.Render.UnknownName = false
	o, err := observeHistory(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if len(o.History.Alive()) == 0 {
		return nil, nil, fmt.Errorf("release %s does not exist: its namespace holds no record of it", s.Release)
	}
	if err := requireOwnNamespace(ctx, o.Storage, o.History); err != nil {
		return nil, nil, err
	}
	record, err := o.Storage.Open(ctx, o.History.Latest().Revision)
	if err != nil {
		return nil, nil, err
	}
	// Which of its values are secret is not recorded, so its notes count as secret.
	state := &State{
		Instance: o.History.Marks()[storage.InstanceLabel], Driver: o.Storage.Driver, Cluster: o.Identity, Imported: true,
		Operation: plan.Upgrade, Status: StatusOf(s.Release, record), LastApplied: record.Helm.Info.LastDeployed, SecretNotes: true,
	}
	if record.Revision() == 1 {
		state.Operation = plan.Install
	}
	values := record.Helm.Config
	if values == nil {
		values = map[string]any{}
	}
	state.Inputs.Values, err = json.Marshal(values)
	if err != nil {
		return nil, nil, err
	}
	state.Describe(ctx, record, nil, draft.Promise{CRDs: carried.In(record.Objects, record.Hooks).CRDs})
	repair, err := surveyAndPlan(ctx, s.Cluster.Client, driftRequest(ctx, s, record, plan.Folder{}))
	if err != nil {
		return nil, nil, err
	}
	// There is no telling what the API server dropped from what someone has changed, so both are the baseline.
	state.Dropped = map[string][]string{}
	for _, step := range repair.Writes {
		state.Dropped[step.Key().ID()] = step.Paths
	}
	state.LoadBalancers, err = live.Addresses(ctx, s.Cluster.Client, record.Objects)
	return state, values, err
}

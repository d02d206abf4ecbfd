package release

import (
	"context"
	"errors"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// migrate brings the state of an earlier version up to today's, which it leaves as it is.
//
// What such a state lacks and nothing can supply is unknown, as it may be in today's too: Cluster.Follows is empty, and
// GeneratedSecrets and PostRendered are nil. Its `added` is not read.
func migrate(state *State) {
	// The first version had no Kept, but left what is kept out of Data. It left out every CRD and volume as well.
	for _, o := range object.Stubs(state.objectIDs()) {
		key := o.Key()
		listed := slices.Contains(state.Data, key.String()) || slices.Contains(state.Kept, key.ID())
		switch {
		case listed || !plan.MayHoldData(o):
		case o.Kind() == object.CRD || o.Kind() == object.Volume:
			state.Data = append(state.Data, key.String())
		default:
			state.Kept = append(state.Kept, key.ID())
		}
	}
}

// compareWithUnknownEdits stands in for the PostRendered of an earlier version's state, by comparing whole renders.
// Taking the edits to differ would update every such release, and taking them to be the same would miss a change for good.
func compareWithUnknownEdits(ctx context.Context, s Spec, d *draft.Draft) (changed bool, err error) {
	if !s.offline() {
		if stored, err := s.reader().Open(ctx, s.Prior.Status.Revision); err == nil {
			return d.DiffersBeyondLookups(ctx, stored)
		}
	}
	if s.Prior.Describes(d.Record) {
		return false, nil
	}
	return false, errors.New("the chart renders differently, and the release's record is needed to tell why")
}

package program

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// Refresh returns the state with what has happened to the release since, or nil if the release is gone.
// isRead is false for a Release that the user has excluded.
func Refresh(ctx context.Context, c Call) (_ *release.State, isRead bool, _ error) {
	c.run.report.refreshing.Store(true)
	if c.run.Flags.IsExcluded(c.resource.urn, c.around()) {
		return nil, false, nil
	}
	cluster, err := c.connection.Reach(ctx)
	if err != nil {
		return nil, true, unlessAbandoned(ctx, c, err)
	}
	s := c.spec(ctx, cluster)
	s.Previous = c.in.Previous
	state, err := release.Refresh(ctx, s)
	if err != nil {
		return nil, true, unlessAbandoned(ctx, c, err)
	}
	return state, true, nil
}

// Import describes an existing release, and reports whether it was given any values.
func Import(ctx context.Context, c Call, existing object.Release) (_ *release.State, hasValues bool, _ error) {
	c.run.report.refreshing.Store(true)
	cluster, err := c.connection.Reach(ctx)
	if err != nil {
		return nil, false, err
	}
	s := c.spec(ctx, cluster)
	s.Release = existing
	state, values, err := release.Import(ctx, s)
	c.resource.progress.imported = err == nil
	return state, len(values) > 0, err
}

package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// movesCluster reports whether an update takes the release to another cluster, and fails if that was not asked for.
func movesCluster(ctx context.Context, c Call, before *input.Inputs) (bool, error) {
	now := c.connection
	if now.IsUnknown() || !c.isChecked() || now.Server() == c.prior.Cluster.Server {
		return false, nil
	}
	old := connectionOf(c.run, c.resource, before)
	if now.Server() == "" {
		if now == old {
			return false, nil
		}
		return false, now.Malformed()
	}
	// The old release is uninstalled by its own settings, or else by its own provider, which must lead somewhere else.
	canLeave := old.Server() != now.Server() || old == now && before.Has(input.Provider)
	cluster := c.ifReachable(ctx)
	if canLeave && asksForMove(placementOf(before), placementOf(c.in), c.run.Config) {
		return !isOn(ctx, c.prior, now, cluster), nil
	}
	return false, requireClusterOf(ctx, c, c.prior, cluster)
}

// requireClusterOf fails if a cluster can be shown not to be that of a release.
func requireClusterOf(ctx context.Context, c Call, state *release.State, cluster *kube.Client) error {
	if cluster == nil || mayBeRebuilt(c.run.Config, state, cluster) {
		return nil
	}
	return release.RequireOwnCluster(ctx, c.with(c.in, state).spec(ctx, cluster))
}

// mayBeRebuilt reports that the user has given up a release, should the cluster at its address be a new one.
func mayBeRebuilt(config spec.Config, state *release.State, cluster *kube.Client) bool {
	return config.DeleteUnreachable && state.Cluster.Server == cluster.Server
}

// requireRightCluster is for a Create, which has no state of its own to say where the release belongs. cluster is nil offline.
func requireRightCluster(ctx context.Context, c Call, cluster *kube.Client) error {
	stored := c.resource.stored
	isForced := c.run.Flags.Replaces.Match(string(c.resource.urn))
	switch {
	case cluster == nil:
		return nil
	case stored.state == nil && !stored.searched && isForced:
		return requireRecords(ctx, c, cluster)
	case stored.state == nil:
		return requireClusterOfSiblings(ctx, c, cluster)
	case stored.inputs != nil && asksForMove(placementOf(stored.inputs), placementOf(c.in), c.run.Config):
		return nil
	}
	// Under --replace the engine withholds the old inputs, so nothing shows that a move is meant.
	return requireClusterOf(ctx, c, stored.state, cluster)
}

// requireRecords is for a replacement whose state can't be read, so that only the release itself can vouch for the cluster.
func requireRecords(ctx context.Context, c Call, cluster *kube.Client) error {
	if c.in.UnknownRelease() || c.resource.chart.Preview {
		return nil
	}
	history, err := release.History(ctx, c.spec(ctx, cluster))
	if err == nil && len(history) == 0 {
		return fmt.Errorf("--replace names release %s, which the cluster at %s doesn't have (%s): check the context, or run without --replace",
			c.in.Release, cluster.Server, destination(c))
	}
	return err
}

// requireClusterOfSiblings keeps a new release that follows the current context with the stack's others that do.
func requireClusterOfSiblings(ctx context.Context, c Call, cluster *kube.Client) error {
	follows := c.connection.Follows()
	if follows == kube.Pinned {
		return nil
	}
	sibling := c.run.strays.Get(follows, func() *release.State { return findStray(ctx, c, cluster) })
	if sibling == nil {
		return nil
	}
	sibling.Hide(ctx)
	err := requireClusterOf(ctx, c, sibling, cluster)
	if errors.Is(err, release.ErrWrongCluster) {
		return fmt.Errorf("not installing release %s, which names no cluster, apart from the rest of its stack: %w", c.in.Release, err)
	}
	return err
}

// findStray returns a release of the stack that follows the same context and is on another cluster, or nil.
func findStray(ctx context.Context, c Call, cluster *kube.Client) *release.State {
	var unknown *release.State
	inUse := false
	for state := range c.run.Stack().states {
		switch {
		case mayBeRebuilt(c.run.Config, state, cluster) || isOn(ctx, state, c.connection, cluster):
			inUse = true
		case state.Cluster.Follows == c.connection.Follows():
			return state
		case state.Cluster.Follows == "":
			unknown = cmp.Or(unknown, state)
		}
	}
	if inUse {
		return nil
	}
	// A state that doesn't say what it follows counts only against a cluster that is new to the stack.
	return unknown
}

// isOn reports whether a release may be on a connection's cluster. cluster is nil offline.
func isOn(ctx context.Context, state *release.State, connection *kube.Connection, cluster *kube.Client) bool {
	if cluster != nil && state.Cluster.UID != "" && connection.UID(ctx) != "" {
		return connection.UID(ctx) == state.Cluster.UID
	}
	return connection.Server() == "" || connection.Server() == state.Cluster.Server
}

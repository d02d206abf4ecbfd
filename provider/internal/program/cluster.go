package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// placement is the inputs by which a Release chooses its cluster, the first that is set.
type placement struct {
	kubeconfig string
	borrowed   *spec.Borrowed
	// provider changes when the engine replaces the provider, as it does if that comes to name another cluster.
	provider property.Value
	// providerFile changes with the path of the provider's kubeconfig.
	providerFile string
}

func (in *inputs) placement() placement {
	return placement{in.Kubeconfig, in.Borrowed, at(in.raw, providerInput, "id"), textAt(in.raw, providerInput, "file")}
}

// asksForMove is the one rule by which a release may change clusters: the program names a cluster, and has changed what it names.
// A setting that is taken away names none. Nor does a kubernetes provider that the release never went by, since it may have
// been there all along.
func asksForMove(before, now placement, config spec.Config) bool {
	wasOwn := before.kubeconfig != "" || before.borrowed != nil
	switch {
	case now.kubeconfig != "":
		return now.kubeconfig != before.kubeconfig
	case now.borrowed != nil:
		return wasOwn && namesAnother(cmp.Or(before.borrowed, &spec.Borrowed{}), now.borrowed)
	}
	pins := config.Kube.Context+config.ClusterIdentifier != "" || kube.IsContents(config.Kube.Kubeconfig)
	if wasOwn {
		return pins || now.providerFile != ""
	}
	hasAnotherFile := now.providerFile != "" && now.providerFile != before.providerFile
	return (pins || hasAnotherFile) && !now.provider.Equals(before.provider)
}

// namesAnother is false for settings of which some have only been taken away.
func namesAnother(before, now *spec.Borrowed) bool {
	isNew := func(was, is string) bool { return is != "" && is != was }
	return isNew(before.Kubeconfig, now.Kubeconfig) || isNew(before.Context, now.Context) || isNew(before.Cluster, now.Cluster)
}

// providerMark is the value of providerInput.
func (h *provider) providerMark() property.Value {
	mark := map[string]property.Value{"id": unknownValue}
	if h.id != "" {
		mark["id"] = property.New(object.Digest(h.id))
	}
	if path := h.config.Kube.Kubeconfig; path != "" && !kube.IsContents(path) {
		// Like the kubeconfig itself.
		mark["file"] = property.New(object.Digest(path)).WithSecret(true)
	}
	return property.New(mark)
}

// movesCluster reports whether an update takes the release to another cluster, and fails if that was not asked for.
func (r *resourceCall) movesCluster(ctx context.Context, before *inputs) (bool, error) {
	// The engine also diffs inputs that have not been checked, as during a refresh.
	if r.connection.IsUnknown() || r.note.inputs == nil || r.connection.Server() == r.prior.Cluster.Server {
		return false, nil
	}
	old := r.h.connectionOf(r.urn, before)
	if r.connection.Server() == "" {
		if r.connection == old {
			return false, nil
		}
		return false, r.connection.Malformed()
	}
	// The old release is uninstalled by its own settings, or else by its own provider, which must lead somewhere else.
	canLeave := old.Server() != r.connection.Server() || old == r.connection && !before.raw.Get(providerInput).IsNull()
	cluster := r.glimpse(ctx, r.connection)
	if canLeave && asksForMove(before.placement(), r.in.placement(), r.h.config) {
		return !isOn(ctx, r.prior, r.connection, cluster), nil
	}
	return false, r.requireClusterOf(ctx, r.prior, cluster)
}

// glimpse returns a cluster if it may be asked and answers, for a check that can do without it.
func (r *resourceCall) glimpse(ctx context.Context, connection *kube.Connection) *kube.Client {
	if r.h.config.PreviewMode == kube.NeverConnect && !r.note.isUpdate() {
		return nil
	}
	return connection.IfReachable(ctx)
}

// requireClusterOf fails if a cluster can be shown not to be that of a release.
func (r *resourceCall) requireClusterOf(ctx context.Context, state *release.State, cluster *kube.Client) error {
	if cluster == nil || r.h.mayBeRebuilt(state, cluster) {
		return nil
	}
	return release.RequireOwnCluster(ctx, r.h.call(r.urn, r.in, state).task(ctx, cluster))
}

// mayBeRebuilt reports that the user has given up a release, should the cluster at its address be a new one.
func (h *provider) mayBeRebuilt(state *release.State, cluster *kube.Client) bool {
	return h.config.DeleteUnreachable && state.Cluster.Server == cluster.Server
}

// requireRightCluster is for a Create, which has no state of its own to say where the release belongs. cluster is nil offline.
func (r *resourceCall) requireRightCluster(ctx context.Context, cluster *kube.Client) error {
	n := r.note
	switch {
	case cluster == nil:
		return nil
	case n.previous == nil && !n.stackRead && cliFlags().Replaces.Match(string(r.urn)):
		return r.requireRecords(ctx, cluster)
	case n.previous == nil:
		return r.requireClusterOfSiblings(ctx, cluster)
	case n.previousInputs != nil && asksForMove(n.previousInputs.placement(), r.in.placement(), r.h.config):
		return nil
	}
	// Under --replace the engine withholds the old inputs, so nothing shows that a move is meant.
	return r.requireClusterOf(ctx, n.previous, cluster)
}

// requireRecords is for a replacement whose state can't be read, so that only the release itself can vouch for the cluster.
func (r *resourceCall) requireRecords(ctx context.Context, cluster *kube.Client) error {
	if r.in.nameUnknown() || r.note.preview {
		return nil
	}
	history, err := release.History(ctx, r.task(ctx, cluster))
	if err == nil && len(history) == 0 {
		return fmt.Errorf("--replace names release %s, which the cluster at %s doesn't have (%s): check the context, or run without --replace",
			r.in.Release, cluster.Server, r.destination())
	}
	return err
}

// requireClusterOfSiblings keeps a new release that follows the current context with the stack's others that do.
func (r *resourceCall) requireClusterOfSiblings(ctx context.Context, cluster *kube.Client) error {
	follows := r.connection.Follows()
	if follows == kube.Pinned {
		return nil
	}
	sibling := r.h.strays.get(follows, func() *release.State {
		var unsure *release.State
		inUse := false
		for _, state := range r.h.monitor.Load().stack(ctx).states {
			switch {
			case r.h.mayBeRebuilt(state, cluster) || isOn(ctx, state, r.connection, cluster):
				inUse = true
			case state.Cluster.Follows == follows:
				return state
			case state.Cluster.Follows == "":
				unsure = cmp.Or(unsure, state)
			}
		}
		if inUse {
			return nil
		}
		// A state that doesn't say what it follows counts only against a cluster that is new to the stack.
		return unsure
	})
	if sibling == nil {
		return nil
	}
	sibling.Hide(ctx)
	err := r.requireClusterOf(ctx, sibling, cluster)
	if errors.Is(err, release.ErrWrongCluster) {
		return fmt.Errorf("not installing release %s, which names no cluster, apart from the rest of its stack: %w", r.in.Release, err)
	}
	return err
}

// isOn reports whether a release may be on a connection's cluster. cluster is nil offline.
func isOn(ctx context.Context, state *release.State, connection *kube.Connection, cluster *kube.Client) bool {
	if cluster != nil && state.Cluster.UID != "" && connection.UID(ctx) != "" {
		return connection.UID(ctx) == state.Cluster.UID
	}
	return connection.Server() == "" || connection.Server() == state.Cluster.Server
}

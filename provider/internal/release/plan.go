package release

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// planChange plans the way to a target, by the cluster and the run as they will be at the release's turn.
func planChange(ctx context.Context, s Spec, o Observed, t Target) (plan.Change, error) {
	request, err := requestFor(ctx, s, o, t)
	if err != nil {
		return plan.Change{}, err
	}
	cluster := s.Cluster.Client
	if s.unknownName() {
		cluster = nil
	}
	request, err = live.Survey(ctx, cluster, request)
	if err != nil {
		return plan.Change{}, err
	}
	looksAhead := s.Mode != Apply && t.Draft != nil && !request.Offline
	if looksAhead {
		request.Live = atTurn(ctx, s, t.Draft.Options.Model, request.Live)
	}
	c := plan.Make(request)
	if t.Draft != nil && !request.Offline {
		c = askAboutRewrites(ctx, cluster, t.Draft, c)
	}
	if s.Mode == Preview {
		c = allowForReadOnly(ctx, o.Storage, c)
	}
	// If a preflight asked for objects, the release that is being replaced would leave them to it.
	announces := s.Goal == Deploy && t.Action != Keep && s.Mode != Preflight && !s.recheck
	if announces {
		c = withRivals(s, t.Draft, c)
	}
	return c, nil
}

// surveyAndPlan plans a request by the cluster as it is.
func surveyAndPlan(ctx context.Context, cluster *kube.Client, request plan.Request) (plan.Change, error) {
	request, err := live.Survey(ctx, cluster, request)
	if err != nil {
		return plan.Change{}, err
	}
	return plan.Make(request), nil
}

// atTurn returns what was found, without what a predecessor or a pending dependency will have deleted by the release's turn.
func atTurn(ctx context.Context, s Spec, cluster *model.Model, found live.Objects) live.Objects {
	found = maps.Clone(found)
	uninstall := s.Replaces.Uninstall
	if uninstall != nil {
		for _, step := range plan.With(uninstall.Removals(), plan.Delete) {
			delete(found, step.Key())
		}
	}
	isGivenUp := func(key object.Key, entry plan.Live) bool {
		if entry.Object == nil {
			return false
		}
		owner, owned := object.OwnerOf(entry.Object)
		if !owned || owner == s.Release {
			return false
		}
		return uninstall != nil && owner == uninstall.Request.Release || cluster.Releases(ctx, owner, key)
	}
	for key, entry := range found {
		switch isContainer := plan.IsContainer(key.GroupKind); {
		case !isGivenUp(key, entry):
		case isContainer && entry.Whole() != nil:
			// Whether or not it stays, no release will hold it.
			entry.Object = object.Object{Unstructured: entry.Whole()}.Annotated(map[string]string{object.Adoptable: "true"}).Unstructured
			found[key] = entry
		case !isContainer && !object.Kept(entry.Object):
			delete(found, key)
		}
	}
	return found
}

// allowForReadOnly plans a Change again if it takes something for data only because a preview's credentials can't read it,
// and those are not the ones that deploy.
func allowForReadOnly(ctx context.Context, records storage.Reader, c plan.Change) plan.Change {
	if !slices.ContainsFunc(c.Losses(), func(step plan.Step) bool { return apierrors.IsForbidden(step.UnknownData) }) {
		return c
	}
	server, err := ask.Of(records.Cluster)
	if err != nil {
		return c
	}
	deploys, err := server.May(ctx, ask.Right{Verb: "create", Resource: records.API().Resource, Namespace: records.Release.Namespace})
	request := c.Request
	request.ReadOnly = !deploys && err == nil
	return plan.Make(request)
}

// withRivals tells the run's other releases what a Change writes and deletes, and plans it again if one is in the way.
func withRivals(s Spec, d *draft.Draft, c plan.Change) plan.Change {
	writes := plan.Where(c.Writes, func(step plan.Step) bool { return !d.IsUnknown(step.Key()) })
	var deletes []plan.Step
	if !d.HasUnknowns() {
		deletes = plan.Where(plan.With(c.Removals(), plan.Delete), plan.Step.LosesData)
	}
	request := c.Request
	request.Rivals = s.Peers.Announce(s.Release, object.Keys(plan.Objects(writes)), object.Keys(plan.Objects(deletes)))
	// What a predecessor gives up is no other release's.
	maps.DeleteFunc(request.Rivals, func(_ object.Key, rival plan.Rival) bool { return rival.Release == request.Predecessor })
	if len(request.Rivals) == 0 {
		return c
	}
	return plan.Make(request)
}

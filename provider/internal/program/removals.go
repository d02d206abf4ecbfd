package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// removal is a release that a preview deletes. The engine makes no call about those.
type removal struct {
	// cause starts a sentence about its data. It is empty for a release that could not be read.
	cause     string
	uninstall plan.Change
	release   review.Release
	masks     review.Masks
	strict    validate.Strict

	// cluster is nil if the uninstall was planned without one. server tells it from those of other removals.
	cluster *kube.Client
	server  string
	// state is nil for a release that was found by its records. secretNames says that its names may then be made from secrets.
	state       *release.State
	secretNames bool
}

// findRemovals plans the uninstalls of a preview. idle says that the engine has asked about nothing, as in a destroy.
func findRemovals(ctx context.Context, run *Run, idle bool) []removal {
	ctx, cancel := context.WithTimeoutCause(ctx, readingTime, errNoTime)
	defer cancel()
	members := run.Journal.Members()
	hasNoCharts := idle && len(members) == 0 && !run.Journal.HasReporter()
	var removals []removal
	switch {
	case slices.ContainsFunc(members, func(m journal.Member) bool { return m.Failed }):
		// The program may have stopped short.
	case run.reportsRemovals.Load():
		removals = removalsInStack(ctx, run)
	case hasNoCharts && run.Provider.ID != "":
		removals = removalsInCluster(ctx, run)
	}
	removals = slices.DeleteFunc(removals, func(r removal) bool { return r.cause == "" })
	addLeftovers(ctx, run, removals)
	return removals
}

// removalsInStack is for the Releases that the state has and the program doesn't.
func removalsInStack(ctx context.Context, run *Run) []removal {
	stack := run.Stack()
	if stack.err != nil {
		log.Warn(ctx, "not checked: whether a Chart has left the program, and what data goes with it, since the stack can't be read: %v", stack.err)
	}
	removed := slices.DeleteFunc(slices.Sorted(maps.Keys(stack.releases)), func(name urn.URN) bool {
		return run.Journal.IsDeclared(object.Digest(name)) || stack.retains(name) || run.Flags.Spares(name)
	})
	if len(removed) > 0 && !run.Journal.IsShared() {
		log.Warn(ctx, "not checked: whether the Charts that seem to have left the program have another provider, since the temporary folder can't be written")
	}
	removals := make([]removal, len(removed))
	// Each is reported even if the time runs out.
	_ = kube.Each(context.WithoutCancel(ctx), removed, func(i int, name urn.URN) error {
		state, err := stack.releases[name]()
		if err != nil {
			log.Warn(ctx, "not checked: what data removing %s deletes: %v", name.Name(), err)
			return nil
		}
		state.Hide(ctx)
		status := state.Status
		uninstall, cluster := planRemoval(ctx, newCall(run, run.resource(name), input.None(), state))
		removals[i] = removal{
			cause:     "removing " + name.Name() + " from the program deletes",
			uninstall: uninstall, cluster: cluster, server: state.Cluster.Server, state: state,
			release: review.Release{URN: string(urn.Declared(name)), Name: name.Name(), Chart: status.Chart, Version: status.Version, Revision: status.Revision},
			masks:   review.Masks{Secret: []diff.Fields{state.Masked}, Texts: log.Secrets(ctx)},
			strict:  strictOfRemoved(run, name),
		}
		return nil
	})
	return removals
}

// planRemoval goes by the release's cluster if this process has a way there that answers in time, and otherwise by the state.
// It returns the cluster if it has used one.
func planRemoval(ctx context.Context, c Call) (plan.Change, *kube.Client) {
	server := c.prior.Cluster.Server
	for _, connection := range c.run.connections.All {
		if c.connection.Server() != server && connection.Server() == server {
			c.connection = connection
		}
	}
	planOn := func(ctx context.Context, cluster *kube.Client) (removal, error) {
		s := c.spec(ctx, cluster)
		s.Policy = plan.Policy{CRDs: plan.CRDPolicy{Delete: c.prior.CRDDelete}, Consent: c.run.consent.ofRemoved(c.run.Stack().termsOf(c.resource.urn))}
		uninstall, err := previewUninstall(ctx, s)
		return removal{uninstall: withHeirs(uninstall, s), cluster: cluster}, err
	}
	planned, err := inTime(ctx, func() (removal, error) {
		cluster, _ := c.connect(log.Muted(ctx), true)
		if !isOn(ctx, c.prior, c.connection, cluster) {
			cluster = nil
		}
		return planOn(ctx, cluster)
	})
	if err != nil {
		planned, _ = planOn(context.WithoutCancel(ctx), nil) // With no cluster, nothing can fail.
	}
	return planned.uninstall, planned.cluster
}

// withHeirs spares what another release of the run wants. Deletions come last, so that has the object by then.
func withHeirs(uninstall plan.Change, s release.Spec) plan.Change {
	request := uninstall.Request
	request.Rivals = map[object.Key]plan.Rival{}
	for _, step := range plan.With(uninstall.Steps(), plan.Delete) {
		if heir, wanted := s.Peers.Heir(step.Key(), s.Release); wanted {
			request.Rivals[step.Key()] = plan.Rival{Release: heir, Precedes: true}
		}
	}
	if len(request.Rivals) == 0 {
		return uninstall
	}
	return plan.Make(request)
}

// reportRemovals prints what is lost, and files each removal in the report. It is too late to fail the preview.
func reportRemovals(ctx context.Context, run *Run, console Console, removals []removal) {
	for _, r := range removals {
		// So that each refusal's command allows them all.
		_ = run.consent.withRemedy(log.To(ctx, console, r.masks.Texts), r.uninstall.Unconsented())
	}
	for _, r := range removals {
		ctx := log.To(ctx, console.About(Subject{URN: r.release.URN, Name: r.release.Name}), r.masks.Texts)
		for _, warning := range review.Losses(r.cause, r.uninstall) {
			log.Warn(ctx, "%s", warning)
		}
		showLeftovers(ctx, r.release)
		for _, text := range review.DataNotChecked(r.uninstall) {
			r.release.NotChecked = append(r.release.NotChecked, log.Clean(ctx, text))
			log.Info(ctx, "%s", review.NotChecked([]string{text}))
		}
		if err := cmp.Or(run.consent.withRemedy(ctx, r.uninstall.Unconsented()), refuseRiskyRemoval(run, r.strict, r.uninstall, r.masks, r.release.Risks)); err != nil {
			r.release.Error = log.Clean(ctx, fmt.Sprintf("the removal of %s will be refused: %v", r.release.Name, err))
			console.Error(r.release.Error)
		}
		if err := fileRemoval(run, r); err != nil {
			log.Warn(ctx, "%v", err)
		}
	}
}

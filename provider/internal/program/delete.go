package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Delete uninstalls the release, unless a resource that is to take its place has failed. timeout, if set, bounds all of it.
func Delete(ctx context.Context, c Call, timeout time.Duration) error {
	c.run.report.applying.Store(true)
	if err := c.run.Flags.RefuseIfExcluded(c.resource.urn, c.around()); err != nil {
		return err
	}
	if res := c.resource; res.progress.creating {
		// The Create that follows may have been shown no state.
		res.stored.state = cmp.Or(res.stored.state, c.prior)
	}
	// By the time of a deletion, the engine has shown all the members of the run.
	members := c.run.Journal.Members()
	if slices.ContainsFunc(members, func(m journal.Member) bool { return m.TookOver != "" && m.TookOver == c.prior.Instance }) {
		// The old settings may no longer lead there.
		return nil
	}
	err := uninstall(ctx, c, members, timeout)
	return c.run.consent.withRemedy(ctx, unlessAbandoned(ctx, c, err))
}

func uninstall(ctx context.Context, c Call, members []journal.Member, timeout time.Duration) error {
	cluster, err := c.connection.Reach(ctx)
	if err != nil {
		return err
	}
	s := c.spec(ctx, cluster)
	s.Goal = release.Uninstall
	s.Began = time.Now()
	s.Deadline = timeout
	for _, member := range members {
		if member.Resource == s.Owner.Resource && !member.Failed {
			// It is being replaced, and what the program says now counts. Its strictChecks have had their say.
			s.Policy.Consent = c.run.consent.of(member.ProtectData)
			s.Strict = nil
		}
	}
	prepared, err := release.Prepare(ctx, s)
	if err != nil || prepared.NotOurs {
		return err
	}
	if err := refuseIfSuccessorFailed(members, s.Owner.Resource, s.Release); err != nil {
		return err
	}
	masks := review.Masks{Secret: []diff.Fields{c.prior.Masked}, Texts: log.Secrets(ctx)}
	if err := refuseRiskyRemoval(c.run, s.Strict, prepared.Change, masks, strictLeftovers(ctx, c, prepared, members, masks)); err != nil {
		return err
	}
	if c.resource.progress.creating {
		if err := preflight(ctx, c, prepared.Change); err != nil {
			return err
		}
	}
	return deploy.Uninstall(ctx, prepared)
}

// refuseIfSuccessorFailed keeps a release whose resource, or another that asks for the same release, has failed in this run.
func refuseIfSuccessorFailed(members []journal.Member, resource string, held object.Release) error {
	for _, member := range members {
		isSuccessor := member.Resource == resource || member.Release == held
		if isSuccessor && member.Failed {
			return fmt.Errorf("not uninstalling release %s, since %s is to take its place, and has failed", held, member.Name)
		}
	}
	return nil
}

// unlessAbandoned returns nil for an error that says the release's cluster is gone, if the provider allows that.
func unlessAbandoned(ctx context.Context, c Call, err error) error {
	unreachable := errors.Is(err, kube.ErrUnreachable)
	sameAddress := c.connection.Server() == c.prior.Cluster.Server
	rebuilt := errors.Is(err, release.ErrWrongCluster) && sameAddress && c.run.Config.DeleteUnreachable
	switch {
	case !unreachable && !rebuilt:
		return err
	case !sameAddress && !kube.IsContents(c.connection.Settings.Kubeconfig):
		// A file's current context can change behind the stack's back.
		return fmt.Errorf("%w\nRelease %s is on the cluster at %s: check the kubeconfig's context", err, c.prior.Status.Release(), c.prior.Cluster.Server)
	case !c.run.Config.DeleteUnreachable:
		return fmt.Errorf("%w\nIf the cluster is gone for good, set the provider's deleteUnreachable. "+
			"Refresh and destroy use the stored settings, so store it with `pulumi up` or pass --run-program", err)
	}
	log.Warn(ctx, "dropping release %s from the stack without uninstalling it, since its cluster is unreachable and deleteUnreachable is set", c.prior.Status.Release())
	return nil
}

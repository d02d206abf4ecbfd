package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
)

func (h *provider) delete(ctx context.Context, request p.DeleteRequest) (err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	h.reporting.applying.Store(true)
	r, err := h.stored(ctx, request.Urn, request.OldInputs, request.Properties)
	if err != nil {
		return err
	}
	if err := r.refuseIfExcluded(); err != nil {
		return err
	}
	if r.note.creating && r.note.previous == nil {
		// The Create that follows has been shown no state.
		r.note.previous = r.prior
	}
	members := h.run.Members()
	if slices.ContainsFunc(members, func(m journal.Member) bool { return m.TookOver != "" && m.TookOver == r.prior.Instance }) {
		// The old settings may no longer lead there.
		return nil
	}
	cluster, err := r.connection.Reach(ctx)
	if err != nil {
		return r.unlessAbandoned(ctx, err)
	}
	task := r.task(ctx, cluster)
	task.Deadline = seconds(request.Timeout)
	for _, member := range members {
		if member.Resource == task.Owner.Resource && !member.Failed {
			// It is being replaced, and what the program says now counts.
			task.Policy.Consent = h.consent(member.ProtectData)
		}
	}
	task.Goal = release.Uninstall
	prepared, err := release.Prepare(ctx, task)
	if err == nil && !prepared.NotOurs {
		err = deletion{r, members}.Allows(ctx, prepared.Change)
	}
	if err == nil {
		err = deploy.Uninstall(ctx, prepared)
	}
	return h.withRemedy(ctx, r.unlessAbandoned(ctx, err))
}

// deletion guards an uninstall. By the time of a deletion, the engine has shown all the members of the run.
type deletion struct {
	*resourceCall
	members []journal.Member
}

// Allows keeps a release until the resource that is to take its place has succeeded, or is known to be able to.
func (d deletion) Allows(ctx context.Context, uninstall plan.Change) error {
	release := d.prior.Status.Release()
	for _, member := range d.members {
		if member.Failed && (member.Resource == object.Digest(d.urn) || member.Release == release) {
			return fmt.Errorf("not uninstalling release %s, since %s is to take its place, and has failed", release, member.Name)
		}
	}
	if !d.note.creating {
		return nil
	}
	return d.rehearse(ctx, uninstall)
}

// unlessAbandoned returns nil for an error that says the release's cluster is gone, if the provider allows that.
func (r *resourceCall) unlessAbandoned(ctx context.Context, err error) error {
	unreachable, sameAddress := errors.Is(err, kube.ErrUnreachable), r.connection.Server() == r.prior.Cluster.Server
	rebuilt := errors.Is(err, release.ErrWrongCluster) && sameAddress && r.h.config.DeleteUnreachable
	switch {
	case !unreachable && !rebuilt:
		return err
	case !sameAddress && !kube.IsContents(r.connection.Settings.Kubeconfig):
		// A file's current context can change behind the stack's back.
		return fmt.Errorf("%w\nRelease %s is on the cluster at %s: check the kubeconfig's context", err, r.prior.Status.Release(), r.prior.Cluster.Server)
	case !r.h.config.DeleteUnreachable:
		return fmt.Errorf("%w\nIf the cluster is gone for good, set the provider's deleteUnreachable. "+
			"Refresh and destroy use the stored settings, so store it with `pulumi up` or pass --run-program", err)
	}
	log.Warn(ctx, "dropping release %s from the stack without uninstalling it, since its cluster is unreachable and deleteUnreachable is set", r.prior.Status.Release())
	return nil
}

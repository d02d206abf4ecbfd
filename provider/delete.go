package provider

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chain"
	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

func (h *provider) delete(ctx context.Context, request p.DeleteRequest) (err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	h.reporting.applying.Store(true)
	if err := refuseIfExcluded(request.Urn); err != nil {
		return err
	}
	r, err := h.stored(ctx, request.Urn, request.OldInputs, request.Properties)
	if err != nil {
		return err
	}
	cluster, err := r.connection.Reach(ctx)
	if err != nil {
		return r.unlessAbandoned(ctx, err)
	}
	task, departure := r.task(ctx, cluster), r.departure()
	task.Deadline = seconds(request.Timeout)
	if successor, replaced := departure.Successor(); replaced && !successor.Failed {
		task.Policy.ProtectData = successor.ProtectData
	}
	return r.unlessAbandoned(ctx, deploy.Uninstall(ctx, task, deploy.Removal{Seen: r.seen(), Guard: deletion{r, departure}}))
}

// deletion implements deploy.Guard.
type deletion struct {
	*resourceCall
	departure chain.Departure
}

func (d deletion) Allows(ctx context.Context, uninstall change.Change) error {
	if err := d.departure.Allows(uninstall); err != nil || !d.note.creating {
		return err
	}
	return d.rehearse(ctx, uninstall)
}

// seen is when an update last found the resource in the program.
func (r *resourceCall) seen() int64 {
	seen, _ := strconv.ParseInt(textAt(r.in.raw, seenInput), 10, 64)
	return max(seen, r.prior.LastApplied.UnixNano())
}

// departure describes the resource for the guards of an uninstall.
func (r *resourceCall) departure() chain.Departure {
	run := r.h.run
	d := chain.Departure{Seen: r.seen(), Members: run.Members(), Member: chain.Member{
		Resource: object.Digest(r.urn), Name: r.urn.Name(), Release: r.prior.Status.Release(),
		Likeness: r.h.likeness(r.urn, r.prior.Status.Chart, r.prior.Inputs), AllowDestructive: r.in.AllowDestructiveReplace,
	}}
	_, inChart := chartOf(r.urn)
	if len(d.Members) > 0 && (!inChart || !r.prior.MayLoseData()) {
		// Nothing kept track of it, so only what arrives in this very run can be held against it.
		d.Seen = run.Began() - 1
	}
	return d
}

// unlessAbandoned returns nil for an error that says the release's cluster is gone, if the provider allows that.
func (r *resourceCall) unlessAbandoned(ctx context.Context, err error) error {
	unreachable, sameAddress := errors.Is(err, kube.ErrUnreachable), r.connection.Server() == r.prior.Cluster.Server
	rebuilt := errors.Is(err, lifecycle.ErrWrongCluster) && sameAddress && r.h.config.DeleteUnreachable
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
	report.Warn(ctx, "dropping release %s from the stack without uninstalling it, since its cluster is unreachable and deleteUnreachable is set", r.prior.Status.Release())
	return nil
}

package provider

import (
	"cmp"
	"context"
	"fmt"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chain"
	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// replacement reports a move to another name, namespace or cluster. What is unknown is never one.
func (r *resourceCall) replacement(ctx context.Context, before *inputs) (p.DiffResponse, error) {
	changes := map[string]p.PropertyDiff{}
	replace := func(name string) {
		changes[name] = p.PropertyDiff{Kind: diffKind(before.raw.Get(name), r.in.raw.Get(name)) + "&replace", InputDiff: true}
	}
	old, now := r.prior.Status.Release(), r.in.Release
	if now.Name != "" && now.Name != old.Name {
		replace("name")
	}
	if now.Namespace != "" && now.Namespace != old.Namespace {
		replace("namespace")
	}
	renamed := len(changes) > 0
	moved, err := r.movesCluster(ctx, before)
	if moved && r.in.Kubeconfig != before.Kubeconfig {
		replace("kubeconfig")
	} else if moved {
		replace(spec.BorrowedInput)
	}
	// Cluster-scoped objects can't belong to both releases at once.
	response := p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes, DeleteBeforeReplace: renamed && !moved}
	if err != nil || !response.HasChanges || r.note.inputs == nil {
		return response, err
	}
	report.Warn(ctx, "this replacement uninstalls release %s, and installs a new one", old)
	r.note.deleteBeforeReplace = cmp.Or(r.note.deleteBeforeReplace, &response.DeleteBeforeReplace)
	return response, nil
}

func (r *resourceCall) movesCluster(ctx context.Context, before *inputs) (bool, error) {
	old := r.h.connectionOf(r.urn, before)
	if r.connection.IsUnknown() || r.connection == old {
		return false, nil
	}
	if server := r.connection.Server(); server == "" || server == old.Server() {
		return false, r.connection.Malformed()
	}
	return !r.h.leadsTo(ctx, r.note, r.connection, r.prior.Cluster), nil
}

// leadsTo reports a connection that can be shown to lead to a cluster, by its address or by asking it.
func (h *provider) leadsTo(ctx context.Context, n *note, connection *chain.Connection, cluster lifecycle.Identity) bool {
	mayAsk := cluster.UID != "" && (!n.preview || h.config.PreviewMode != chain.NeverConnect)
	return connection.Server() == cluster.Server || mayAsk && connection.UID(ctx) == cluster.UID
}

// guardReplacement is for the Check that comes just before an update deletes a Chart's release in order to replace it.
// Delete has the same guards, but by its turn the engine has deleted the dependents that are replaced too.
func (r *resourceCall) guardReplacement(ctx context.Context) error {
	n := r.note
	if r.prior = n.previous; r.prior == nil || !n.isUpdate() || !n.creating || !n.deletesFirst() {
		return nil
	}
	r.prior.Hide(ctx)
	cluster, err := r.connection.Reach(ctx)
	if err != nil {
		return err
	}
	if !isOn(ctx, r.prior, r.connection, cluster) {
		cluster = nil
	}
	uninstall, err := r.planReplacement(ctx, r.prior, cluster)
	if err != nil {
		return err
	}
	return r.rehearse(ctx, uninstall)
}

// planReplacement plans the uninstall of the release that the resource had, and refuses one that may not be meant.
// cluster is nil if only the state can say what that holds.
func (r *resourceCall) planReplacement(ctx context.Context, previous *lifecycle.State, cluster *kube.Client) (change.Change, error) {
	old := r.h.call(r.urn, cmp.Or(r.note.previousInputs, r.in), previous)
	old.connection = r.connection
	task := old.task(ctx, cluster)
	task.Policy.ProtectData = r.h.protects(r.in)
	uninstall, err := task.ForeseeUninstall(ctx)
	if err = cmp.Or(err, uninstall.Err()); err != nil {
		return uninstall, err
	}
	return uninstall, old.departure().Allows(uninstall)
}

// rehearse checks the new release of a replacement while the old one is still installed.
func (r *resourceCall) rehearse(ctx context.Context, uninstall change.Change) error {
	if r.note.rehearsed {
		return nil
	}
	next := r.h.call(r.urn, r.note.inputs, nil)
	next.in.hideSecrets(ctx)
	cluster, err := next.connection.Reach(ctx)
	if err == nil {
		_, err = cluster.Rediscover(ctx)
	}
	if err != nil {
		// Not wrapped: it is the new cluster that can't be reached, which is no reason to give up on the old.
		return fmt.Errorf("not uninstalling release %s, since its replacement would fail: %s", r.prior.Status.Release(), err.Error())
	}
	task := next.task(ctx, cluster)
	want, err := next.want(ctx, task, true)
	if err == nil {
		want.Replaces.State = r.prior
		if isOn(ctx, r.prior, next.connection, cluster) {
			want.Replaces.Uninstall = &uninstall
		}
		err = task.Rehearse(report.Muted(ctx), want)
	}
	if err != nil {
		return fmt.Errorf("not uninstalling release %s, since its replacement would fail: %w", r.prior.Status.Release(), err)
	}
	r.note.rehearsed = true
	return nil
}

// isOn reports whether a release may be on a connection's cluster. cluster is nil offline.
func isOn(ctx context.Context, state *lifecycle.State, connection *chain.Connection, cluster *kube.Client) bool {
	if cluster != nil && state.Cluster.UID != "" && connection.UID(ctx) != "" {
		return connection.UID(ctx) == state.Cluster.UID
	}
	return connection.Server() == "" || connection.Server() == state.Cluster.Server
}

// replaced describes the resource whose place a Create takes, and warns a preview of what goes with it.
func (r *resourceCall) replaced(ctx context.Context, cluster *kube.Client, preview bool) (lifecycle.Replaced, error) {
	n := r.note
	replaced := lifecycle.Replaced{State: n.previous, StackRead: n.stackRead}
	if replaced.State == nil {
		return replaced, nil
	}
	replaced.State.Hide(ctx)
	if n.previousInputs != nil {
		n.previousInputs.hideSecrets(ctx)
	}
	sameCluster := isOn(ctx, replaced.State, r.connection, cluster)
	sameName := r.in.nameUnknown() || r.in.Release == replaced.State.Status.Release()
	first := n.deletesFirst()
	takesOver := sameCluster && sameName && !first
	if takesOver || first && !preview {
		return replaced, nil
	}
	if !sameCluster {
		cluster = nil
		report.Warn(ctx, "this replacement takes release %s off the cluster at %s", replaced.State.Status.Release(), replaced.State.Cluster.Server)
	}
	uninstall, err := r.planReplacement(ctx, replaced.State, cluster)
	if err != nil || !preview {
		return replaced, err
	}
	for _, warning := range review.Losses("this replacement deletes", uninstall) {
		report.Warn(ctx, "%s", warning)
	}
	masks := review.Masks{Texts: report.Secrets(ctx)}
	n.account.Risks = append(review.Review{Change: uninstall, Masks: masks}.DataRisks(), review.Risk{
		Kind: review.Recreated, Message: report.Clean(ctx, fmt.Sprintf("the whole release: %s is uninstalled", replaced.State.Status.Release())),
	})
	if first && sameCluster {
		replaced.Uninstall = &uninstall
	}
	return replaced, nil
}

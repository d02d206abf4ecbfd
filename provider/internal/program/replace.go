package provider

import (
	"cmp"
	"context"
	"fmt"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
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
	for _, name := range []string{"kubeconfig", spec.BorrowedInput, providerInput} {
		if moved && !before.raw.Get(name).Equals(r.in.raw.Get(name)) {
			replace(name)
		}
	}
	// Cluster-scoped objects can't belong to both releases at once.
	response := p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes, DeleteBeforeReplace: renamed && !moved}
	if err != nil || !response.HasChanges || r.note.inputs == nil {
		return response, err
	}
	log.Warn(ctx, "this replacement uninstalls release %s, and installs a new one", old)
	r.note.deleteBeforeReplace = cmp.Or(r.note.deleteBeforeReplace, &response.DeleteBeforeReplace)
	return response, nil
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
	if err := r.requireRightCluster(ctx, cluster); err != nil {
		return err
	}
	uninstall, err := r.planReplacement(ctx, r.prior, cluster)
	if err != nil {
		return err
	}
	return r.rehearse(ctx, uninstall)
}

// planReplacement plans the uninstall of the release that the resource had, and fails if that would be refused.
// cluster is where the new release goes, and nil offline.
func (r *resourceCall) planReplacement(ctx context.Context, previous *release.State, cluster *kube.Client) (plan.Change, error) {
	old := r.h.call(r.urn, cmp.Or(r.note.previousInputs, r.in), previous)
	if isOn(ctx, previous, r.connection, cluster) {
		old.connection = r.connection
	} else if cluster = r.glimpse(ctx, old.connection); !isOn(ctx, previous, old.connection, cluster) {
		// Only the provider that is being replaced knows the way there, so the state must do until its Delete.
		cluster = nil
	}
	task := old.task(ctx, cluster)
	task.Policy.Consent = r.consent()
	uninstall, err := previewUninstall(ctx, task)
	return uninstall, cmp.Or(err, uninstall.Err())
}

// rehearse checks the new release of a replacement while the old one is still installed.
func (r *resourceCall) rehearse(ctx context.Context, uninstall plan.Change) error {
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
	want, err := next.want(ctx, cluster)
	if err == nil {
		want.Replaces.State = r.prior
		if isOn(ctx, r.prior, next.connection, cluster) {
			want.Replaces.Uninstall = &uninstall
		}
		want.Mode = release.Preflight
		_, err = release.Prepare(log.Muted(ctx), want)
	}
	if err != nil {
		return fmt.Errorf("not uninstalling release %s, since its replacement would fail: %w", r.prior.Status.Release(), err)
	}
	r.note.rehearsed = true
	return nil
}

// replaced describes the resource whose place a Create takes, and warns a preview of what goes with it.
func (r *resourceCall) replaced(ctx context.Context, cluster *kube.Client, preview bool) (release.Replaced, error) {
	n := r.note
	replaced := release.Replaced{State: n.previous, StackRead: n.stackRead}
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
		log.Warn(ctx, "this replacement takes release %s off the cluster at %s", replaced.State.Status.Release(), replaced.State.Cluster.Server)
	}
	uninstall, err := r.planReplacement(ctx, replaced.State, cluster)
	if err != nil || !preview {
		return replaced, err
	}
	for _, warning := range review.Losses("this replacement deletes", uninstall) {
		log.Warn(ctx, "%s", warning)
	}
	for _, doubt := range review.DataNotChecked(uninstall) {
		n.account.NotChecked = append(n.account.NotChecked, log.Clean(ctx, doubt))
	}
	masks := review.Masks{Texts: log.Secrets(ctx)}
	n.account.Risks = append(review.Review{Change: uninstall, Masks: masks}.DataRisks(), review.Risk{
		Kind: review.Recreated, Message: log.Clean(ctx, fmt.Sprintf("the whole release: %s is uninstalled", replaced.State.Status.Release())),
	})
	if first && sameCluster {
		replaced.Uninstall = &uninstall
	}
	return replaced, nil
}

func previewUninstall(ctx context.Context, task release.Spec) (plan.Change, error) {
	task.Goal = release.Uninstall
	task.Mode = release.Preview
	prepared, err := release.Prepare(ctx, task)
	return prepared.Change, err
}

package program

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// replacement finds a move to another name, namespace or cluster. What is unknown is never one.
func replacement(ctx context.Context, c Call, before *input.Inputs) (d Difference, err error) {
	old, now := c.prior.Status.Release(), c.in.Release
	if now.Name != "" && now.Name != old.Name {
		d.Replaces = append(d.Replaces, "name")
	}
	if now.Namespace != "" && now.Namespace != old.Namespace {
		d.Replaces = append(d.Replaces, "namespace")
	}
	moved, err := movesCluster(ctx, c, before)
	// Cluster-scoped objects can't belong to both releases at once.
	d.DeleteFirst = len(d.Replaces) > 0 && !moved
	for _, name := range []string{"kubeconfig", spec.KubernetesInput, input.Provider} {
		if moved && !before.Same(c.in, name) {
			d.Replaces = append(d.Replaces, name)
		}
	}
	if err == nil && len(d.Replaces) > 0 && c.isChecked() {
		if c.isRetained() {
			log.Warn(ctx, "this replacement installs a new release, and leaves release %s running, since retainOnDelete is set", old)
		} else {
			log.Warn(ctx, "this replacement uninstalls release %s, and installs a new one", old)
		}
		c.resource.progress.deletesFirst = d.DeleteFirst
	}
	return d, err
}

func (c Call) isRetained() bool { return c.run.Stack().retains(c.resource.urn) }

// guardReplacement is for the Check that comes just before an update deletes a Chart's release in order to replace it.
// Delete has the same guards, but by its turn the engine has deleted the dependents that are replaced too.
func guardReplacement(ctx context.Context, c Call) error {
	res := c.resource
	isReplacement := res.stored.state != nil && res.progress.creating
	uninstallsNow := isReplacement && res.chart.isUpdate() && res.deletesFirst()
	if !uninstallsNow || c.isRetained() {
		return nil
	}
	c.prior = res.stored.state
	c.prior.Hide(ctx)
	cluster, err := c.connection.Reach(ctx)
	if err != nil {
		return err
	}
	if err := requireRightCluster(ctx, c, cluster); err != nil {
		return err
	}
	uninstall, err := planReplacement(ctx, c, cluster)
	if err != nil {
		return err
	}
	return preflight(ctx, c, uninstall)
}

// planReplacement plans the uninstall of the release that the resource had, and fails if that would be refused.
// cluster is where the new release goes, and nil offline.
func planReplacement(ctx context.Context, c Call, cluster *kube.Client) (plan.Change, error) {
	stored := c.resource.stored
	old := c.with(cmp.Or(stored.inputs, c.in), stored.state)
	if isOn(ctx, old.prior, c.connection, cluster) {
		old.connection = c.connection
	} else {
		cluster = old.ifReachable(ctx)
	}
	if !isOn(ctx, old.prior, old.connection, cluster) {
		// Only the provider that is being replaced knows the way there, so the state must do until its Delete.
		cluster = nil
	}
	s := old.spec(ctx, cluster)
	s.Policy.Consent = c.consent()
	uninstall, err := previewUninstall(ctx, s)
	return uninstall, cmp.Or(err, uninstall.Err())
}

func previewUninstall(ctx context.Context, s release.Spec) (plan.Change, error) {
	s.Goal = release.Uninstall
	s.Mode = release.Preview
	prepared, err := release.Prepare(ctx, s)
	return prepared.Change, err
}

// preflight checks the new release of a replacement while the old one is still installed.
func preflight(ctx context.Context, old Call, uninstall plan.Change) error {
	res := old.resource
	if res.progress.preflighted {
		return nil
	}
	const refusal = "not uninstalling release %s, since its replacement would fail"
	next := NewCall(ctx, old.run, res.urn, res.checked, nil)
	if err := refuseRiskyReplacement(ctx, next, next.ifReachable(ctx), uninstall); err != nil {
		return err
	}
	cluster, err := next.connection.Reach(ctx)
	if err == nil {
		_, err = cluster.Rediscover(ctx)
	}
	if err != nil {
		// Not wrapped: it is the new cluster that can't be reached, which is no reason to give up on the old.
		return fmt.Errorf(refusal+": %s", old.prior.Status.Release(), err.Error())
	}
	s, err := next.specToRender(ctx, cluster, release.Preflight)
	s.Replaces.State = old.prior
	if isOn(ctx, old.prior, next.connection, cluster) {
		s.Replaces.Uninstall = &uninstall
	}
	if err == nil {
		_, err = release.Prepare(log.Muted(ctx), s)
	}
	if err != nil {
		return fmt.Errorf(refusal+": %w", old.prior.Status.Release(), err)
	}
	res.progress.preflighted = true
	return nil
}

// replaced describes the resource whose place a Create takes, and warns a preview of what goes with it.
func replaced(ctx context.Context, c Call, cluster *kube.Client, preview bool) (release.Replaced, error) {
	stored := c.resource.stored
	replaces := release.Replaced{State: stored.state, StackRead: stored.searched}
	if stored.state == nil {
		return replaces, nil
	}
	stored.state.Hide(ctx)
	if stored.inputs != nil {
		stored.inputs.Hide(ctx)
	}
	sameCluster := isOn(ctx, stored.state, c.connection, cluster)
	first := c.resource.deletesFirst()
	takesOver := sameCluster && hasNameOf(c.in, stored.state) && !first
	isUninstalled := first && !preview
	if takesOver || isUninstalled || c.isRetained() {
		return replaces, nil
	}

	old := stored.state.Status.Release()
	if !sameCluster {
		log.Warn(ctx, "this replacement takes release %s off the cluster at %s", old, stored.state.Cluster.Server)
	}
	uninstall, err := planReplacement(ctx, c, cluster)
	if err != nil {
		return replaces, err
	}
	if !preview {
		return replaces, refuseRiskyReplacement(ctx, c, cluster, uninstall)
	}
	for _, warning := range review.Losses("this replacement deletes", uninstall) {
		log.Warn(ctx, "%s", warning)
	}
	account := &c.resource.account
	for _, text := range review.DataNotChecked(uninstall) {
		account.NotChecked = append(account.NotChecked, log.Clean(ctx, text))
	}
	risks, notChecked := replacementRisks(ctx, c, cluster, uninstall)
	account.Risks = risks
	account.NotChecked = append(account.NotChecked, notChecked...)
	if first && sameCluster {
		replaces.Uninstall = &uninstall
	}
	return replaces, refuseRiskyReplacement(ctx, c, cluster, uninstall)
}

package program

import (
	"cmp"
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Check settles a Release's cluster and name in its inputs, and adds what sums up its chart and its dependencies.
// before and state are what the stack has for it, and nil if the engine shows none, as when it checks again for a replacement.
func Check(ctx context.Context, run *Run, name urn.URN, in, before *input.Inputs, state *release.State) (props.Failures, error) {
	res := run.resource(name)
	res.progress.creating = before == nil
	res.stored.inputs = cmp.Or(before, res.stored.inputs)
	res.stored.state = cmp.Or(state, res.stored.state)
	if res.stored.state == nil {
		// The engine need not show the state, and withholds that of a resource which --replace names.
		res.stored.state, res.stored.searched = run.Stack().state(name)
	}
	in.Hide(ctx)

	var failures props.Failures
	if err := settleCluster(ctx, run, res, in); err != nil {
		failures.Add("", "%v", err)
	}
	SettleHelm(in, run.Config)
	failures = append(failures, settleName(run, res, in)...)
	failures = append(failures, summarize(ctx, run, res, in)...)
	notePlace(run, res, in)
	res.checked = in
	run.Journal.Enter(res.member())
	if len(failures) > 0 {
		return failures, nil
	}

	c := newCall(run, res, in, nil)
	if res.chart.Preview && run.Config.PreviewMode == kube.AlwaysConnect && !c.connection.IsUnknown() {
		// Such a preview needs its cluster even if nothing has changed.
		if _, err := c.connect(ctx, true); err != nil {
			return nil, err
		}
	}
	if err := guardReplacement(ctx, c); err != nil {
		return nil, err
	}
	if run.Config.PolicyObjects {
		showToPolicies(ctx, c)
	}
	return nil, nil
}

// Refuse is for a Release whose inputs have not passed Check.
func Refuse(ctx context.Context, run *Run, name urn.URN, state *release.State, failures props.Failures) {
	res := run.resource(name)
	res.stored.state = cmp.Or(res.stored.state, state)
	run.fail(res)
	if err := failures.Err(); err != nil {
		res.account.fail(log.Clean(ctx, err.Error()))
	}
}

// SettleHelm gives the provider's version of Helm to a Chart that names none. Stored inputs that name none mean Helm 3.
func SettleHelm(in *input.Inputs, config spec.Config) {
	if config.Helm == engine.Helm4 && !in.Literal && !in.Has(spec.HelmVersion) {
		in.Set(spec.HelmVersion, engine.Helm4)
	}
}

// notePlace adds to the inputs where the resource stands in the program.
func notePlace(run *Run, res *resource, in *input.Inputs) {
	provider := map[string]any{"id": props.Unknown}
	if run.Provider.ID != "" {
		provider["id"] = object.Digest(run.Provider.ID)
	}
	if path := run.Config.Kube.Kubeconfig; path != "" && !kube.IsContents(path) {
		// Like the kubeconfig itself.
		provider["file"] = input.Secret(object.Digest(path))
	}
	in.Set(input.Provider, provider)
	in.Set(input.Parent, nil)
	if res.chart.Parent != "" {
		in.Set(input.Parent, res.chart.Parent)
	}
}

// showToPolicies renders the release for policy packs.
func showToPolicies(ctx context.Context, c Call) {
	rendering, err := renderForPolicies(log.Muted(ctx), c)
	if err != nil {
		log.Warn(ctx, "policies don't see this release's objects: %v", err)
		return
	}
	input.ShowToPolicies(ctx, c.in, rendering, c.run.Flags.SavesPlan, c.resource.chart.isUpdate())
}

func renderForPolicies(ctx context.Context, c Call) (release.Rendering, error) {
	cluster, err := c.connectToRender(ctx)
	if err != nil {
		return release.Rendering{}, err
	}
	// A replacement starts afresh.
	if state := c.resource.stored.state; state != nil && !c.resource.progress.creating && isOn(ctx, state, c.connection, cluster) {
		state.Hide(ctx)
		if hasNameOf(c.in, state) {
			c.prior = state
		}
	}
	s, err := c.specToRender(ctx, cluster, release.Preview)
	if err != nil {
		return release.Rendering{}, err
	}
	return release.ForPolicies(ctx, s, props.Unknown)
}

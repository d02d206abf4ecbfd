package program

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Call is one question of the engine about one Release.
type Call struct {
	run        *Run
	resource   *resource
	in         *input.Inputs
	connection *kube.Connection
	// prior is nil for a new resource.
	prior *release.State
}

// NewCall keeps the secrets of the inputs and of the state out of ctx's messages.
func NewCall(ctx context.Context, run *Run, name urn.URN, in *input.Inputs, prior *release.State) Call {
	in.Hide(ctx)
	if prior != nil {
		prior.Hide(ctx)
	}
	return newCall(run, run.resource(name), in, prior)
}

func newCall(run *Run, res *resource, in *input.Inputs, prior *release.State) Call {
	return Call{run: run, resource: res, in: in, connection: connectionOf(run, res, in), prior: prior}
}

// with returns a call about the same resource, as it was or as it will be.
func (c Call) with(in *input.Inputs, prior *release.State) Call {
	return newCall(c.run, c.resource, in, prior)
}

// enter starts a call that comes after Check, unless the engine has skipped that because a dependency failed.
func (c Call) enter() (skipped bool) {
	if !c.resource.chart.Declared || c.in.Has(input.ChartDigest) {
		return false
	}
	c.resource.stored.state = c.prior
	c.run.fail(c.resource)
	return true
}

// isChecked is false in a refresh, which diffs stored inputs, when the chart's source may be gone.
func (c Call) isChecked() bool { return c.resource.checked != nil }

// connect returns the cluster, which is nil in an offline preview.
func (c Call) connect(ctx context.Context, preview bool) (*kube.Client, error) {
	if preview {
		return c.connection.ForPreview(ctx, c.run.Config.PreviewMode)
	}
	return c.connection.Reach(ctx)
}

// connectToRender is connect for a call that isn't told whether the run is a preview.
func (c Call) connectToRender(ctx context.Context) (*kube.Client, error) {
	chart := c.resource.chart
	mayBePreview := !chart.Declared && c.run.Config.PreviewMode == kube.NeverConnect
	cluster, err := c.connect(ctx, chart.Preview || mayBePreview)
	if cluster != nil && !chart.Preview {
		_, err = cluster.Rediscover(ctx)
	}
	return cluster, err
}

// ifReachable returns the cluster if it may be asked and answers, for a question that can do without it.
func (c Call) ifReachable(ctx context.Context) *kube.Client {
	if c.run.Config.PreviewMode == kube.NeverConnect && !c.resource.chart.isUpdate() {
		return nil
	}
	return c.connection.IfReachable(ctx)
}

// spec describes the release that the resource has, or else the one that it asks for, without its chart.
func (c Call) spec(ctx context.Context, cluster *kube.Client) release.Spec {
	config, name := c.run.Config, c.resource.urn
	s := release.Spec{
		Settings: c.in.Settings, Release: c.in.Release, Driver: config.Driver, Prior: c.prior,
		Cluster: release.Cluster{Client: cluster, Destination: destination(c), Follows: c.connection.Follows(), Named: config.ClusterIdentifier != ""},
		Peers:   journal.Peers{Journal: c.run.Journal, Cluster: c.connection.Identity(ctx, cluster), Links: c.resource.chart.Dependencies},
		Owner: release.Owner{
			Name: name.Name() + " in stack " + urn.Stack(name), Resource: object.Digest(name), Stack: object.Digest(urn.Stack(name)),
			Provider: object.Digest(c.run.Provider.ID), DefaultProvider: c.run.Provider.defaultName(), ProtectData: c.in.ProtectData,
			Retained: c.resource.chart.Retained,
		},
	}
	s.SkipChecks, s.Strict = validate.Combine(c.in.Checks, config.Checks)
	// A check that is off would pass in silence, however strict it is.
	s.ServerDryRun = config.ServerDryRun || s.Strict.Has(validate.ServerDryRun)
	s.CheckImages = ChecksImages(c.run, c.in)
	s.ImageBuilders = c.resource.chart.ImageBuilders
	s.Policy.Consent = c.consent()
	if c.prior != nil {
		s.Release = c.prior.Status.Release()
		s.Driver = c.prior.Driver
		s.Owner.Instance = c.prior.Instance
	}
	s.Owner.Instance = cmp.Or(s.Owner.Instance, strings.ToLower(rand.Text()))
	return s
}

// specToRender is spec with all that the program asks for.
func (c Call) specToRender(ctx context.Context, cluster *kube.Client, mode release.Mode) (s release.Spec, err error) {
	s = c.spec(ctx, cluster)
	s.Mode = mode
	s.Source = c.in.Chart()
	if s.Render, err = c.in.Render(); err != nil {
		return s, err
	}
	secrets, _ := s.Render.Values.Secrets()
	log.Secrets(ctx).Add(secrets...)
	if c.prior == nil {
		s.Release = s.Render.Release
	} else {
		// An unknown name or namespace is most likely the same as before.
		s.Render.UnknownName = false
	}
	if s.Inputs, err = input.Decisive(c.in); err != nil {
		return s, err
	}
	s.Dependencies, err = c.dependencies(cluster)
	s.Races = func(ctx context.Context, d *draft.Draft) []validate.Fault { return racesSoFar(ctx, c, d) }
	return s, err
}

func (c Call) dependencies(cluster *kube.Client) (dependency.Set, error) {
	expected, err := c.in.Expected()
	return dependency.Set{
		Connection: c.connection, Cluster: cluster, Offline: c.run.Config.Offline,
		Links: slices.Concat(c.resource.chart.Surroundings, c.resource.chart.Dependencies), Expected: expected, Timeout: c.in.Waits.Timeout,
	}, err
}

// consent says which data the release may lose. A preview gives an unknown protectData the benefit of the doubt.
func (c Call) consent() plan.Consent {
	if c.in.Unknown("protectData") {
		return plan.Consent{All: true}
	}
	return c.run.consent.of(c.in.ProtectData)
}

// around returns the components around the Release, as far as they are known.
func (c Call) around() []urn.URN { return c.run.Around(c.in.Text(input.Parent)) }

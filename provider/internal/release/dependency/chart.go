package dependency

import (
	"context"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Chart is a dependency whose objects are found by rendering it, which happens only if a dependent asks for them.
type Chart struct {
	Source fetch.Ref
	// Input lacks the fetched chart.
	Input draft.Input
	// Secrets and SecretWords are kept out of a dependent's messages, since a policy's may quote the objects.
	Secrets, SecretWords []string

	// Peer says that it is a Release of pulumi-kubernetes, of which not even the APIs are known without a render.
	Peer bool
	// Dependencies are its own. Their cluster is that of the dependent.
	Dependencies Set
	// Snapshot is set if this preview has rendered it already.
	Snapshot model.Snapshot

	once  sync.Once
	draft *draft.Draft
}

// describe completes what the outputs of the dependency say of it.
func (c *Chart) describe(ctx context.Context, d model.Dependency, base model.Base, preview bool) model.Dependency {
	log.Secrets(ctx).Add(c.Secrets...)
	log.Secrets(ctx).AddWords(c.SecretWords...)
	switch {
	case !c.Peer:
		unknownAPIs := d.UnknownAPIs
		d.Objects = func(ctx context.Context) model.Snapshot { return c.objects(ctx, base.Cluster, unknownAPIs) }
		return d
	case !preview:
		return model.Dependency{Name: d.Name}
	}
	c.once.Do(func() { c.render(log.Muted(ctx), model.New(base, nil)) })
	if c.draft != nil {
		d.CRDs, d.APIs = c.draft.Provides()
		d.Objects = model.Fixed(c.Snapshot)
		d.UnknownFields = c.draft.Unknown
		d.UnknownAPIs = false
	}
	return d
}

// objects is nil if the chart doesn't render. Dependents then say what they could not check.
func (c *Chart) objects(ctx context.Context, cluster *kube.Client, unknown bool) model.Snapshot {
	c.once.Do(func() {
		if c.Snapshot != nil || unknown {
			return
		}
		quiet := render.Awaited(log.Muted(ctx))
		own := c.Dependencies
		own.Cluster = cluster
		if m, err := own.Model(quiet, true); err == nil {
			c.render(quiet, m)
			c.draft = nil
		}
	})
	secrets, _ := c.Input.Values.Secrets()
	log.Secrets(ctx).Add(secrets...)
	return c.Snapshot
}

func (c *Chart) render(ctx context.Context, m *model.Model) {
	input := c.Input
	input.Chart, _ = c.Source.Get(ctx)
	if input.Chart == nil {
		return
	}
	if d, err := draft.Make(ctx, input, FirstInstall(m)); err == nil && d.Record != nil {
		c.draft = d
		c.Snapshot = d.Snapshot(ctx)
	}
}

// FirstInstall is how another release's chart is rendered, to see what it brings.
func FirstInstall(m *model.Model) draft.Options {
	return draft.Options{Model: m, Revision: 1, Operation: plan.Install, Preview: true}
}

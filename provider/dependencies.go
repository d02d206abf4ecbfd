package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/chain"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

type fetchedLink struct {
	link *chain.Link
	err  error
}

// linksTo asks the engine about resources, once for each in a run. Those that can bring nothing are left out.
func (h *provider) linksTo(ctx context.Context, monitor *monitor, urns []string) ([]*chain.Link, error) {
	var links []*chain.Link
	for _, text := range urns {
		urn := resource.URN(text)
		if kind := urn.Type(); !isComponent(kind) && kind != spec.Release && !strings.HasPrefix(string(kind), "kubernetes:") {
			continue
		}
		// A Chart's Release stands for the Chart.
		if chart, inside := chartOf(urn); inside {
			urn = chart
		}
		fetched := h.links.get(urn, func() (f fetchedLink) {
			f.link, f.err = h.link(ctx, monitor, urn)
			return f
		})
		if fetched.err != nil {
			return nil, fetched.err
		}
		if fetched.link != nil && !slices.Contains(links, fetched.link) {
			links = append(links, fetched.link)
		}
	}
	return links, nil
}

func (h *provider) link(ctx context.Context, monitor *monitor, urn resource.URN) (*chain.Link, error) {
	outputs, err := monitor.outputsOf(ctx, urn)
	if err != nil {
		return nil, err
	}
	if !isComponent(urn.Type()) && urn.Type() != spec.Release {
		return h.kubernetesLink(urn, outputs), nil
	}
	var provided provides
	recode(known(outputs.Get("provides")), &provided)
	l := h.releaseLink(urn, outputs, provided)
	l.Next, err = h.linksTo(ctx, monitor, provided.DependsOn)
	return l, err
}

func (h *provider) releaseLink(urn resource.URN, outputs property.Map, provided provides) *chain.Link {
	var status release.Status
	recode(known(outputs.Get("status")), &status)
	l := &chain.Link{
		ID: string(urn), Release: status.Release(), Cluster: provided.Cluster, ClusterUID: provided.ClusterUID,
		Unknown: !outputs.Get("resourceNames").IsMap(), Secret: outputs.Get("provides").Secret(), Changes: outputs.Get("lastApplied").IsComputed(),
	}
	l.Brings(provided.CRDs, provided.APIs)
	dependency := releaseDependency{Dependency: model.Dependency{
		Name: urn.Name(), Release: status.Release(), CRDs: provided.CRDs, APIs: provided.APIs, Promised: provided.Promised,
		Pending: l.Changes, Incomplete: l.Unknown,
	}}
	if isComponent(urn.Type()) {
		urn = releaseOf(urn)
	}
	if n, ok := h.notes.find(urn); ok && n.inputs != nil {
		dependency.own = h.call(urn, n.inputs, nil)
		dependency.Drops = n.drops
		dependency.Unknown = n.unknown
		dependency.Incomplete = n.incomplete
		l.Connection = dependency.own.connection.Key
	}
	l.Describer = dependency
	return l
}

// releaseDependency implements chain.Describer for a Chart or a Release. own is set if this process serves it.
type releaseDependency struct {
	model.Dependency
	own *resourceCall
}

func (d releaseDependency) Describe(ctx context.Context, base model.Base, _ bool) model.Dependency {
	if d.own != nil {
		// A policy's message may quote the dependency's objects.
		for _, state := range []*release.State{d.own.note.previous, d.own.note.next} {
			if state != nil {
				state.Hide(ctx)
			}
		}
		d.Objects = func(ctx context.Context) model.Snapshot { return d.own.objects(ctx, base.Cluster) }
	}
	return d.Dependency
}

// objects returns a dependency's objects. One that this preview found unchanged is rendered on the first call.
func (r *resourceCall) objects(ctx context.Context, cluster *kube.Client) model.Snapshot {
	r.note.rendering.Do(func() {
		values, err := r.in.values()
		r.note.secrets, _ = values.Secrets()
		if r.note.snapshot != nil || r.note.incomplete || err != nil {
			return
		}
		quiet := render.Awaited(log.Muted(ctx))
		// Without a snapshot, dependents say what they could not check.
		surroundings, err := r.surroundings(cluster, true)
		if err != nil {
			return
		}
		if m, err := surroundings.Model(quiet); err == nil {
			if d := r.h.sketch(quiet, r.in, m); d != nil {
				r.note.snapshot = d.Snapshot(quiet)
			}
		}
	})
	log.Secrets(ctx).Add(r.note.secrets...)
	return r.note.snapshot
}

// sketch renders a dependency as a first install, or returns nil if it can't.
func (h *provider) sketch(ctx context.Context, in *inputs, m *model.Model) *draft.Draft {
	values, err := in.values()
	chart, _ := h.fetch(ctx, in)
	if err != nil || chart == nil {
		return nil
	}
	d, err := draft.Make(ctx, in.draft(chart, values), draft.Moment{Model: m, Revision: 1, Operation: plan.Install, Preview: true})
	if err != nil || d.Record == nil {
		return nil
	}
	return d
}

// expectation is expectedApis and expectedCrds as a dependency.
func (in *inputs) expectation() (*chain.Link, error) {
	crds, unknown, err := readCRDs("expectedCrds", in.ExpectedCRDs)
	dependency := model.FromCRDs("expectedApis and expectedCrds", crds)
	dependency.APIs, dependency.Expected, dependency.Incomplete = in.ExpectedAPIs, true, unknown || in.unknown(&in.ExpectedAPIs)
	l := &chain.Link{Unknown: dependency.Incomplete, Awaited: append(model.APINames(crds), in.ExpectedAPIs...), Describer: chain.Declared(dependency)}
	if summaries, _ := draft.Provides(crds, nil); len(l.Awaited) > 0 {
		l.Brings(summaries, in.ExpectedAPIs)
	}
	return l, err
}

// surroundings are the release's cluster, which is nil offline, and its dependencies.
func (r *resourceCall) surroundings(cluster *kube.Client, preview bool) (chain.Surroundings, error) {
	expected, err := r.in.expectation()
	return chain.Surroundings{
		Connection: r.connection, Cluster: cluster, Offline: r.h.config.Offline, Links: r.note.links, Expected: expected,
		Preview: preview, Timeout: r.in.Waits.Timeout,
	}, err
}

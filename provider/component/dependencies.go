package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

type fetchedLink struct {
	link *dependency.Link
	err  error
}

// linksTo asks the engine about resources, once for each in a run. Those that can bring nothing are left out.
func (h *provider) linksTo(ctx context.Context, monitor *monitor, urns []string) ([]*dependency.Link, error) {
	var links []*dependency.Link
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

func (h *provider) link(ctx context.Context, monitor *monitor, urn resource.URN) (*dependency.Link, error) {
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

func (h *provider) releaseLink(urn resource.URN, outputs property.Map, provided provides) *dependency.Link {
	var status release.Status
	recode(known(outputs.Get("status")), &status)
	l := &dependency.Link{
		ID: string(urn), Release: status.Release(), Cluster: provided.Cluster, ClusterUID: provided.ClusterUID,
		Unknown: !outputs.Get("resourceNames").IsMap(), Secret: outputs.Get("provides").Secret(), Changes: outputs.Get("lastApplied").IsComputed(),
	}
	l.Brings(provided.CRDs, provided.APIs)
	l.Model = model.Dependency{
		Name: urn.Name(), Release: status.Release(), CRDs: provided.CRDs, APIs: provided.APIs, Promised: provided.Promised,
		Pending: l.Changes, UnknownAPIs: l.Unknown,
	}
	if isComponent(urn.Type()) {
		urn = releaseOf(urn)
	}
	if n, ok := h.notes.find(urn); ok && n.inputs != nil {
		own := h.call(urn, n.inputs, nil)
		l.Model.Drops, l.Model.UnknownFields, l.Model.UnknownAPIs = n.drops, n.unknown, n.incomplete
		l.Connection = own.connection
		values, _ := n.inputs.values()
		l.Chart = &dependency.Chart{Source: h.ref(n.inputs), Input: n.inputs.draft(nil, values), Snapshot: n.snapshot}
		l.Chart.Dependencies, _ = own.surroundings(nil)
		for _, state := range []*release.State{n.previous, n.next} {
			if state != nil {
				l.Chart.Secrets = append(l.Chart.Secrets, state.Secrets...)
				l.Chart.SecretWords = append(l.Chart.SecretWords, state.SecretWords...)
			}
		}
	}
	return l
}

// expectation is expectedApis and expectedCrds as a dependency.
func (in *inputs) expectation() (*dependency.Link, error) {
	crds, unknown, err := readCRDs("expectedCrds", in.ExpectedCRDs)
	d := model.FromCRDs("expectedApis and expectedCrds", crds)
	d.APIs, d.Expected, d.UnknownAPIs = in.ExpectedAPIs, true, unknown || in.unknown(&in.ExpectedAPIs)
	l := &dependency.Link{Unknown: d.UnknownAPIs, Awaited: append(model.APINames(crds), in.ExpectedAPIs...), Model: d, Declared: true}
	if summaries, _ := draft.Provides(crds, nil); len(l.Awaited) > 0 {
		l.Brings(summaries, in.ExpectedAPIs)
	}
	return l, err
}

// surroundings are the release's cluster, which is nil offline, and its dependencies.
func (r *resourceCall) surroundings(cluster *kube.Client) (dependency.Set, error) {
	expected, err := r.in.expectation()
	return dependency.Set{
		Connection: r.connection, Cluster: cluster, Offline: r.h.config.Offline, Links: r.note.links, Expected: expected,
		Timeout: r.in.Waits.Timeout,
	}, err
}

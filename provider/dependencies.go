package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// link is a dependency, as the engine shows it.
type link struct {
	urn resource.URN
	// next holds its own dependencies, which only a Chart shows.
	next []*link
	// site is the key of its site if this process serves it. The others are from its `provides`.
	site, cluster, clusterUID string
	// digest changes when its APIs do. It is empty if it brings none, and meaningless if unsure.
	digest string
	unsure bool
	// awaited names the APIs to wait for, since its own completion doesn't show that they are served.
	awaited []string
	// describe gives it as the model takes it. It may be slow in a preview.
	describe func(ctx context.Context, base model.Base, preview bool) model.Dependency
}

type fetchedLink struct {
	link *link
	err  error
}

// links asks the engine about resources, once for each in a run. Those that can bring nothing are left out.
func (h *provider) links(ctx context.Context, monitor rpc.ResourceMonitorClient, urns []string) ([]*link, error) {
	var links []*link
	for _, text := range urns {
		urn := resource.URN(text)
		if kind := string(urn.Type()); kind != spec.Chart && kind != spec.Release && !strings.HasPrefix(kind, "kubernetes:") {
			continue
		}
		// A Chart's Release stands for the Chart.
		if chart, ok := strings.CutSuffix(string(urn.QualifiedType()), spec.Chart+"$"+spec.Release); ok {
			urn = resource.URN(strings.Replace(text, chart+spec.Chart+"$"+spec.Release, chart+spec.Chart, 1))
		}
		fetched := h.run.links.get(urn, func() (f fetchedLink) {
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

func (h *provider) link(ctx context.Context, monitor rpc.ResourceMonitorClient, urn resource.URN) (*link, error) {
	arguments, err := marshal(property.NewMap(map[string]property.Value{"urn": property.New(string(urn))}))
	if err != nil {
		return nil, err
	}
	response, err := monitor.Invoke(ctx, &rpc.ResourceInvokeRequest{Tok: "pulumi:pulumi:getResource", Args: arguments, AcceptResources: true})
	if err != nil {
		return nil, fmt.Errorf("reading the dependency %s: %w", urn.Name(), err)
	}
	answer, err := unmarshal(response.GetReturn())
	if err != nil {
		return nil, err
	}
	var outputs property.Map
	if state := answer.Get("state"); state.IsMap() {
		outputs = state.AsMap()
	}
	if urn.Type() != spec.Chart && urn.Type() != spec.Release {
		return h.kubernetesLink(urn, outputs), nil
	}
	var provided provides
	recode(known(outputs.Get("provides")), &provided)
	l := h.releaseLink(urn, outputs, provided)
	l.next, err = h.links(ctx, monitor, provided.DependsOn)
	return l, err
}

func (h *provider) releaseLink(urn resource.URN, outputs property.Map, provided provides) *link {
	var status lifecycle.Status
	recode(known(outputs.Get("status")), &status)
	l := &link{urn: urn, cluster: provided.Cluster, clusterUID: provided.ClusterUID, unsure: !outputs.Get("resourceNames").IsMap()}
	if len(provided.CRDs)+len(provided.APIs) > 0 {
		l.digest = object.Digest(provided.CRDs, provided.APIs)
	}
	dependency := model.Dependency{
		Name: urn.Name(), Release: status.Release(), CRDs: provided.CRDs, APIs: provided.APIs,
		Pending: outputs.Get("lastApplied").IsComputed(), Incomplete: l.unsure,
	}
	if urn.Type() == spec.Chart {
		urn = releaseOf(urn)
	}
	var own *resourceCall
	if n, ok := h.run.notes.find(urn); ok && n.inputs != nil {
		own = &resourceCall{h: h, urn: urn, note: n, in: n.inputs, site: h.siteOf(urn, n.inputs)}
		l.site, dependency.Drops, dependency.Incomplete = own.site.key, n.drops, n.incomplete
	}
	l.describe = func(_ context.Context, base model.Base, _ bool) model.Dependency {
		described := dependency
		if own != nil {
			described.Objects = func(ctx context.Context) model.Snapshot { return own.objects(ctx, base.Cluster) }
		}
		return described
	}
	return l
}

// objects returns a dependency's objects. One that this preview found unchanged is rendered on the first call.
func (r *resourceCall) objects(ctx context.Context, cluster *kube.Client) model.Snapshot {
	r.note.rendering.Do(func() {
		values, err := r.in.values()
		r.note.secrets, _ = values.Secrets()
		if r.note.snapshot != nil || r.note.incomplete || err != nil {
			return
		}
		quiet := report.Muted(ctx)
		// Without a snapshot, dependents say what they could not check.
		if m, err := r.model(quiet, cluster, true); err == nil {
			if d := r.h.sketch(quiet, r.in, m); d != nil {
				r.note.snapshot = d.Snapshot(quiet)
			}
		}
	})
	report.Secrets(ctx).Add(r.note.secrets...)
	return r.note.snapshot
}

// sketch renders a dependency as a first install, or returns nil if it can't.
func (h *provider) sketch(ctx context.Context, in *inputs, m *model.Model) *draft.Draft {
	values, err := in.values()
	chart, _ := h.fetch(ctx, in)
	if err != nil || chart == nil {
		return nil
	}
	d, err := draft.Make(ctx, in.draft(chart, values), draft.Scene{Model: m, Revision: 1, Operation: release.Install, Preview: true})
	if err != nil || d.Record == nil {
		return nil
	}
	return d
}

// closure returns links with all that they depend on, each after its own dependencies.
func closure(links []*link) []*link {
	var all []*link
	seen := map[*link]bool{}
	var visit func([]*link)
	visit = func(links []*link) {
		for _, l := range links {
			if !seen[l] {
				seen[l] = true
				visit(l.next)
				all = append(all, l)
			}
		}
	}
	visit(links)
	return all
}

// digestOf sums up the APIs that links bring. It is null if they bring none.
func digestOf(links []*link) property.Value {
	var digests []string
	for _, l := range links {
		if l.unsure {
			return unknownValue
		}
		if l.digest != "" {
			digests = append(digests, l.digest)
		}
	}
	if len(digests) == 0 {
		return property.New(property.Null)
	}
	slices.Sort(digests)
	return property.New(object.Digest(digests))
}

// expectation is expectedApis and expectedCrds as a dependency.
func (in *inputs) expectation() (*link, error) {
	crds, unknown, err := in.expectedCRDs()
	dependency := model.FromCRDs("expectedApis and expectedCrds", crds)
	dependency.APIs, dependency.Expected, dependency.Incomplete = in.ExpectedAPIs, true, unknown || in.unknown("expectedApis")
	l := &link{unsure: dependency.Incomplete, awaited: append(model.APINames(crds), in.ExpectedAPIs...), describe: pendingInPreview(dependency)}
	if summaries, _ := draft.Provides(crds, nil); len(l.awaited) > 0 {
		l.digest = object.Digest(summaries, in.ExpectedAPIs)
	}
	return l, err
}

func pendingInPreview(dependency model.Dependency) func(context.Context, model.Base, bool) model.Dependency {
	return func(_ context.Context, _ model.Base, preview bool) model.Dependency {
		described := dependency
		described.Pending = preview
		return described
	}
}

// model is the cluster as it will be at this release's turn. cluster is nil offline.
func (r *resourceCall) model(ctx context.Context, cluster *kube.Client, preview bool) (*model.Model, error) {
	expected, err := r.in.expectation()
	if err != nil {
		return nil, err
	}
	// A dependency on another cluster only orders the work.
	links := slices.DeleteFunc(closure(r.note.links), func(l *link) bool { return !r.site.hosts(ctx, cluster, l) })
	if !preview {
		if err := r.awaitAPIs(ctx, cluster, links, expected); err != nil {
			return nil, err
		}
	}
	base, err := r.h.base(ctx, cluster)
	if err != nil {
		return nil, err
	}
	var dependencies []model.Dependency
	for _, l := range append(links, expected) {
		dependencies = append(dependencies, l.describe(ctx, base, preview))
	}
	return model.New(base, dependencies), nil
}

func (r *resourceCall) awaitAPIs(ctx context.Context, cluster *kube.Client, links []*link, expected *link) error {
	var likely []string
	for _, l := range links {
		likely = append(likely, l.awaited...)
	}
	// Another provider's CRD may be on another cluster. If it is needed and missing, the checks say so.
	wait := ready.Wait{Cluster: cluster, Stage: "dependencies", Timeout: 10 * time.Second}
	_ = wait.APIs(ctx, likely, nil)
	wait.Timeout = r.in.settings().Timeout
	if err := wait.APIs(ctx, expected.awaited, nil); err != nil {
		return fmt.Errorf("waiting for expectedApis and expectedCrds: %w", err)
	}
	return nil
}

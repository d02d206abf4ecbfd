package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// program is what this process has seen of the program's Charts, for the advice about dependencies.
type program struct {
	mu sync.Mutex
	// waiting holds the inputs of those that have not had their turn.
	waiting   map[resource.URN]*inputs
	previewed []previewed
}

// previewed is a Chart that this preview has rendered.
type previewed struct {
	urn     resource.URN
	cluster string
	links   []*dependency.Link
	input   draft.Input
	moment  draft.Options
	state   *release.State
	output  string
}

func (p *program) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting = map[resource.URN]*inputs{}
	}
	do()
}

// offer tells the run what a Chart brings, by the outputs of its Release.
func (h *provider) offer(urn resource.URN, outputs property.Map) {
	var provided provides
	recode(known(outputs.Get("provides")), &provided)
	if !outputs.Get("provides").IsMap() {
		return
	}
	n, link := h.note(urn), h.releaseLink(urn, outputs, provided)
	if link.Digest != "" && !link.Secret {
		offer := dependency.Offer{
			Name: urn.Name(), Release: link.Release, Cluster: link.Cluster, CRDs: provided.CRDs, APIs: provided.APIs, Installed: n.previous != nil,
		}
		for _, link := range dependency.Closure(n.links) {
			offer.After = append(offer.After, link.Release)
		}
		h.run.Offer(offer)
	}
	h.program.locked(func() { delete(h.program.waiting, urn) })
}

// nameBringers adds to a failure for want of APIs which Charts of the program have them.
func (r *resourceCall) nameBringers(ctx context.Context, task release.Spec, failure error) {
	var missing *draft.MissingAPIs
	if !errors.As(failure, &missing) || len(missing.APIs) == 0 {
		return
	}
	offers := append(r.foreseeOffers(ctx, task.Cluster.Client, missing.APIs), r.h.run.Offers()...)
	for _, offer := range dependency.Unrelated(offers, task.Release, kube.Fingerprint(r.connection.Server()), r.note.links) {
		if brought := slices.DeleteFunc(slices.Clone(missing.APIs), func(name string) bool { return !offer.Brings(name) }); len(brought) > 0 {
			missing.Bringers = append(missing.Bringers, fmt.Sprintf("Chart %s of this program brings %s: add it to dependsOn.", offer.Name, log.Some(brought, 8)))
		}
	}
	slices.Sort(missing.Bringers)
	missing.Bringers = slices.Compact(missing.Bringers)
}

// foreseeOffers renders the Charts that have not had their turn, since the run ends with the failure.
func (r *resourceCall) foreseeOffers(ctx context.Context, cluster *kube.Client, apis []string) (offers []dependency.Offer) {
	h, quiet := r.h, log.Muted(ctx)
	var waiting map[resource.URN]*inputs
	h.program.locked(func() { waiting = maps.Clone(h.program.waiting) })
	delete(waiting, r.urn)
	base, err := dependency.Set{Cluster: cluster, Offline: h.config.Offline}.Base(ctx)
	if err != nil {
		return nil
	}
	groups := make([]string, len(apis))
	for i, name := range apis {
		// A CRD, which is named by its plural and its group, has the group alone in its spec.
		if group, _, versioned := strings.Cut(name, "/"); versioned {
			groups[i] = group
		} else {
			_, groups[i], _ = strings.Cut(name, ".")
		}
	}
	for urn, in := range waiting {
		values, err := in.values()
		chart, _ := h.fetch(quiet, in)
		if err != nil || chart == nil || in.Kubeconfig != r.in.Kubeconfig {
			continue
		}
		input := in.draft(chart, values)
		if !input.Mentions(groups) && input.Declared.Digest() == "" {
			continue
		}
		// One that fails to render still has its crds/.
		if d, _ := draft.Make(quiet, input, draft.Options{Model: model.New(base, nil), Revision: 1, Operation: plan.Install, Preview: true}); d != nil {
			offer := dependency.Offer{Name: urn.Name()}
			offer.CRDs, offer.APIs = d.Provides()
			offers = append(offers, offer)
		}
	}
	return offers
}

// reportRaces warns of each Chart that renders differently with the APIs of one that it doesn't depend on. It runs as the
// engine closes the plugin, when the whole program has been seen.
func (h *provider) reportRaces(ctx context.Context) {
	var charts []previewed
	h.program.locked(func() { charts = h.program.previewed })
	offers := h.run.Offers()
	var mu sync.Mutex
	unchecked := map[string]bool{}
	for _, chart := range charts {
		unchecked[chart.urn.Name()] = true
	}
	reading, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	// More renders at once than there are cores would only hold more memory.
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	_ = kube.Each(reading, charts, func(_ int, chart previewed) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		for _, offer := range chart.rivals(log.Muted(reading), offers) {
			h.reportLate(ctx, chart.urn, validate.Fault{Warning: true, Check: validate.Dependencies, Detail: fmt.Sprintf(
				"Chart %s renders differently with the APIs of Chart %s (%s), and doesn't depend on it. "+
					"On a new cluster the result depends on which comes first: add it to dependsOn", chart.urn.Name(), offer.Name, log.Some(offer.Groups(), 3))})
		}
		mu.Lock()
		defer mu.Unlock()
		if reading.Err() == nil {
			delete(unchecked, chart.urn.Name())
		}
		return nil
	})
	if len(unchecked) > 0 {
		log.Info(ctx, "not checked: whether %s would render differently with the APIs of other Charts, for lack of time",
			log.Some(slices.Sorted(maps.Keys(unchecked)), 5))
	}
}

// reportLate adds a finding about a resource that has had its turn.
func (h *provider) reportLate(ctx context.Context, urn resource.URN, fault validate.Fault) {
	log.Found(ctx, fault.String())
	account := &h.note(urn).account
	account.Findings = append(account.Findings, review.Masks{Texts: log.Secrets(ctx)}.Finding(fault))
	if err := h.file(urn); err != nil {
		log.Warn(ctx, "%v", err)
	}
}

// rivals returns the offers whose APIs change what the chart renders.
func (p previewed) rivals(ctx context.Context, offers []dependency.Offer) (rivals []dependency.Offer) {
	m := p.moment.Model
	var all dependency.Offer
	offers = slices.DeleteFunc(dependency.Unrelated(offers, p.input.Release, p.cluster, p.links), func(offer dependency.Offer) bool {
		return slices.Contains(offer.After, p.input.Release) || !p.input.Mentions(offer.Groups())
	})
	for _, offer := range offers {
		all.CRDs, all.APIs = append(all.CRDs, offer.CRDs...), append(all.APIs, offer.APIs...)
		all.Installed = all.Installed || offer.Installed
	}
	// Most charts render as they did in the preview whichever APIs there are, which a render or two show for all offers at once.
	changes := func(other *model.Model) bool {
		if other == m {
			return false
		}
		d, same := draft.ProbeUnless(ctx, p.input, p.moment, other, p.output)
		return !same && (d.Record == nil || !p.state.Describes(d.Record))
	}
	if with, without := all.Contest(m); !changes(with) && !changes(without) {
		return nil
	}
	probes := map[*model.Model]*draft.Draft{}
	probe := func(in *model.Model) *draft.Draft {
		if probes[in] == nil {
			probes[in] = draft.Probe(ctx, p.input, p.moment, in)
		}
		return probes[in]
	}
	for _, offer := range offers {
		if with, without := offer.Contest(m); with != without && probe(without).Differs(ctx, probe(with)) {
			rivals = append(rivals, offer)
		}
	}
	return rivals
}

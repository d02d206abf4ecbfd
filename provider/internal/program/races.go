package program

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// previewed is a Chart that this preview has rendered.
type previewed struct {
	*resource
	// cluster is a kube.Fingerprint.
	cluster  string
	forecast *release.Forecast
}

// reportRaces warns of each Chart that renders differently with the APIs of one that it doesn't depend on.
func reportRaces(ctx context.Context, run *Run, console Console) {
	reading, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	offers := run.Journal.Offers()
	var mu sync.Mutex
	var notChecked []string

	var group errgroup.Group
	// More renders at once than there are cores would only hold more memory.
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, value := range run.previewed.Range {
		chart := value.(previewed)
		skipped, _ := validate.Combine(cmp.Or(chart.checked, input.None()).Checks, run.Config.Checks)
		if slices.Contains(skipped, validate.Dependencies) {
			continue
		}
		group.Go(func() error {
			if reading.Err() == nil {
				for _, rival := range chart.rivals(log.Muted(reading), offers) {
					reportRace(log.To(ctx, console.About(SubjectOf(chart.urn)), log.Secrets(ctx)), run, console, chart.resource, rival)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if reading.Err() != nil {
				notChecked = append(notChecked, chart.urn.Name())
			}
			return nil
		})
	}
	_ = group.Wait()
	slices.Sort(notChecked)
	if len(notChecked) > 0 {
		log.Info(ctx, "not checked: whether %s would render differently with the APIs of other Charts, for lack of time", log.Some(slices.Compact(notChecked), 5))
	}
}

// reportRace adds a finding about a resource that has had its turn.
func reportRace(ctx context.Context, run *Run, console Console, res *resource, rival dependency.Offer) {
	strict := strictOf(run, cmp.Or(res.checked, input.None()))
	fault := strict.Promote(raceFault(res, rival))
	if fault.Promoted {
		failure := log.Clean(ctx, fault.String()+strict.Remedy([]validate.Fault{fault}))
		res.account.fail(failure)
		console.Error(failure)
	} else {
		log.Warn(ctx, "%s", fault)
	}
	res.account.Findings = append(res.account.Findings, review.Masks{Texts: log.Secrets(ctx)}.Finding(fault))
	if err := file(run, res); err != nil {
		log.Warn(ctx, "%v", err)
	}
}

// strictRacers are the previewed Charts for which a race is an error, each with the number of offers that it has been held against.
type strictRacers struct {
	mu   sync.Mutex
	seen map[previewed]int
}

// refuseLateRaces fails a preview at the end of a Chart's turn, if a strict Chart that has had its own races with the offers since.
func refuseLateRaces(ctx context.Context, run *Run, res *resource) error {
	racers := &run.strictRacers
	racers.mu.Lock()
	defer racers.mu.Unlock()
	if own, is := run.previewed.Load(res.urn); is && strictOf(run, cmp.Or(res.checked, input.None())).Has(validate.Dependencies) {
		racers.seen[own.(previewed)] = 0
	}
	var names []string
	for chart, seen := range racers.seen {
		ctx := log.To(ctx, chart.console, &redact.Set{})
		offers := run.Journal.Offers()
		racers.seen[chart] = len(offers)
		for _, rival := range chart.rivals(log.Muted(ctx), offers[seen:]) {
			reportRace(ctx, run, chart.console, chart.resource, rival)
			run.previewed.Delete(chart.urn)
			names = append(names, chart.urn.Name())
		}
	}
	if len(names) == 0 {
		return nil
	}
	run.fail(res)
	slices.Sort(names)
	return fmt.Errorf("strictChecks refuses a missing dependency of %s: see the errors of each", log.Some(slices.Compact(names), 10))
}

func raceFault(res *resource, rival dependency.Offer) validate.Fault {
	return validate.Fault{Warning: true, Check: validate.Dependencies, Detail: fmt.Sprintf(
		"Chart %s renders differently with the APIs of Chart %s (%s), and doesn't depend on it. "+
			"On a new cluster the result depends on which comes first: add it to dependsOn", res.urn.Name(), rival.Name, log.Some(rival.Groups(), 3))}
}

// racesSoFar is the search at a Chart's own turn, while that can still fail. It knows of the Charts registered by then.
func racesSoFar(ctx context.Context, c Call, d *draft.Draft) (faults []validate.Fault) {
	ctx = log.Muted(ctx)
	offers := c.run.Journal.Offers()
	for key, value := range c.run.waiting.Range {
		name, in := key.(urn.URN), value.(*input.Inputs)
		if name != c.resource.urn && in.Kubeconfig == c.in.Kubeconfig {
			offers = append(offers, c.run.earlyOffers.Get(name, func() dependency.Offer { return earlyOffer(ctx, c.run, name, in, d.Options.Model.Base) }))
		}
	}
	chart := previewed{c.resource, kube.Fingerprint(c.connection.Server()), &release.Forecast{Input: d.Input, Options: d.Options}}
	for _, rival := range chart.rivals(ctx, offers) {
		faults = append(faults, raceFault(c.resource, rival))
	}
	return faults
}

// earlyOffer renders a Chart whose turn is not over. It is empty for one whose APIs may be named after a secret.
func earlyOffer(ctx context.Context, run *Run, name urn.URN, in *input.Inputs, base model.Base) dependency.Offer {
	state, _ := run.Stack().state(name)
	offer := dependency.Offer{Name: name.Name(), Installed: state != nil}
	if render, ok := in.Draft(ctx); ok {
		if d, _ := draft.Make(ctx, render, dependency.FirstInstall(model.New(base, nil))); d != nil && !d.HasSecrets() {
			offer.CRDs, offer.APIs = d.Provides()
		}
	}
	return offer
}

// rivals returns the offers whose APIs change what the chart renders.
func (p previewed) rivals(ctx context.Context, offers []dependency.Offer) (rivals []dependency.Offer) {
	f := p.forecast
	m := f.Options.Model
	var all dependency.Offer
	var mentioned []dependency.Offer
	for _, offer := range offers {
		if f.Input.Mentions(offer.Groups()) && !slices.Contains(offer.After, f.Input.Release) {
			mentioned = append(mentioned, offer)
		}
	}
	offers = dependency.Unrelated(mentioned, f.Input.Release, p.cluster, p.chart.Dependencies)
	for _, offer := range offers {
		all.CRDs = append(all.CRDs, offer.CRDs...)
		all.APIs = append(all.APIs, offer.APIs...)
		all.Installed = all.Installed || offer.Installed
	}
	// Most charts render as they did in the preview whichever APIs there are, which a render or two show for all offers at once.
	changes := func(other *model.Model) bool {
		if other == m {
			return false
		}
		d := draft.Probe(ctx, f.Input, f.Options, other)
		return d.Record == nil || !f.Describes(d.Record)
	}
	if with, without := all.Contest(m); !changes(with) && !changes(without) {
		return nil
	}
	probes := map[*model.Model]*draft.Draft{}
	probe := func(in *model.Model) *draft.Draft {
		if probes[in] == nil {
			probes[in] = draft.Probe(ctx, f.Input, f.Options, in)
		}
		return probes[in]
	}
	for _, offer := range offers {
		if with, without := offer.Contest(m); with != without && draft.Differ(ctx, probe(without), probe(with)) {
			rivals = append(rivals, offer)
		}
	}
	return rivals
}

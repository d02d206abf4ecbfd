package program

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// addLeftovers gives each removal the risks of what it leaves behind. That depends on what the others take along.
func addLeftovers(ctx context.Context, run *Run, removals []removal) {
	leaving := map[*release.State]bool{}
	for _, r := range removals {
		leaving[r.state] = true
	}
	others := map[string]review.Others{}
	for _, r := range removals {
		if _, known := others[r.server]; !known {
			others[r.server] = othersOn(run, r.server, leaving).hidden(ctx)
		}
		maps.Copy(others[r.server].Going, review.Deleted(r.uninstall))
	}
	// Each is reported even if the time runs out.
	_ = kube.Each(context.WithoutCancel(ctx), removals, func(i int, r removal) error {
		survey := func(cluster *kube.Client) (review.Removal, error) {
			return release.SurveyRemoval(ctx, cluster, r.uninstall, r.state, others[r.server]), nil
		}
		found, err := inTime(ctx, func() (review.Removal, error) { return survey(r.cluster) })
		if err != nil {
			found, _ = survey(nil)
		}
		found.Masks = r.masks
		if r.secretNames {
			for _, claim := range found.Claims {
				r.masks.Texts.Add(claim.Name)
			}
		}
		removals[i].release.Risks, removals[i].release.NotChecked = found.Risks()
		return nil
	})
}

// strictLeftovers is addLeftovers for the uninstall itself. It reads nothing unless strictChecks asks for one of those risks.
func strictLeftovers(ctx context.Context, c Call, p *release.Prepared, members []journal.Member, masks review.Masks) []review.Risk {
	run := c.run
	isAsked := p.Spec.Strict.Has(validate.Check(review.LeftoverClaims)) || p.Spec.Strict.Has(validate.Check(review.OrphanedInstances))
	if !isAsked || run.Flags.Destroys {
		return nil
	}
	found := release.SurveyRemoval(ctx, p.Spec.Cluster.Client, p.Change, c.prior, othersInUpdate(ctx, run, c.prior.Cluster.Server, members))
	found.Masks = masks
	risks, _ := found.Risks()
	return risks
}

// summingPoint is how far an update had got when it summed up the releases on a cluster. Only a replacement deletes before the end.
type summingPoint struct {
	server           string
	members, applied int
}

// othersInUpdate is othersOn for an update, which sums its stack up once for all the releases that it removes.
func othersInUpdate(ctx context.Context, run *Run, server string, members []journal.Member) review.Others {
	return run.others.Get(summingPoint{server, len(members), int(run.applied.Load())}, func() otherReleases {
		isMember := map[string]bool{}
		for _, member := range members {
			isMember[member.Resource] = true
		}
		// Releases that don't depend on each other are deleted in any order, which must not decide the outcome.
		leaving := map[*release.State]bool{}
		for name := range run.Stack().releases {
			stays := isMember[object.Digest(name)] || run.Stack().retains(name) || run.Flags.Spares(name)
			if state, _ := run.Stack().state(name); state != nil && !stays {
				leaving[state] = true
			}
		}
		return othersOn(run, server, leaving)
	}).hidden(ctx)
}

// leftByReplacement asks only about claims: the new release brings the operator again, but finds no claim of another name.
func leftByReplacement(ctx context.Context, c Call, cluster *kube.Client, uninstall plan.Change, masks review.Masks) (_ []review.Risk, notChecked []string) {
	old := c.resource.stored.state
	switch {
	case !isOn(ctx, old, c.connection, cluster):
		cluster = nil
	case hasNameOf(c.in, old):
		return nil, nil
	}
	found := release.SurveyClaims(ctx, cluster, uninstall)
	found.Masks = masks
	return found.Risks()
}

// otherReleases has the secrets of the releases that stay, since a message may name their objects.
type otherReleases struct {
	review.Others
	secrets, secretWords []string
}

// hidden keeps those secrets out of ctx's messages.
func (o otherReleases) hidden(ctx context.Context) review.Others {
	release.State{Secrets: o.secrets, SecretWords: o.secretWords}.Hide(ctx)
	return o.Others
}

// othersOn sums up by their states what becomes of the releases on one cluster. leaving are those that are uninstalled.
func othersOn(run *Run, server string, leaving map[*release.State]bool) (sum otherReleases) {
	sum.Others = review.Others{Going: map[object.Key]bool{}, Staying: map[object.Key]bool{}, Operated: map[string]bool{}, Destroys: run.Flags.Destroys}
	for _, change := range stateChanges(run) {
		if change.after.Cluster.Server != server {
			continue
		}
		if leaving[change.after] {
			change.after = &release.State{}
		}
		sum.secrets = append(sum.secrets, change.after.Secrets...)
		sum.secretWords = append(sum.secretWords, change.after.SecretWords...)
		keys := object.Keys(object.Stubs(slices.Collect(maps.Keys(change.after.Objects))))
		for _, key := range keys {
			sum.Staying[key] = true
		}
		for _, crd := range change.after.CRDs {
			sum.Operated[crd.Name] = sum.Operated[crd.Name] || review.HasWorkload(keys)
		}
		for id := range change.before.Objects {
			if _, stays := change.after.Objects[id]; !stays && !slices.Contains(change.before.Kept, id) {
				sum.Going[object.ParseID(id)] = true
			}
		}
	}
	// What moves from one release to another stays.
	maps.DeleteFunc(sum.Going, func(key object.Key, _ bool) bool { return sum.Staying[key] })
	return sum
}

type stateChange struct{ before, after *release.State }

// stateChanges has each release of the stack or the program. One that this process has not previewed is taken to stay as it is.
func stateChanges(run *Run) (changes []stateChange) {
	previewed := map[string]bool{}
	for _, res := range run.resources.All {
		if after := res.outcome.state; after != nil {
			before := cmp.Or(res.stored.state, &release.State{})
			previewed[before.Instance] = true
			changes = append(changes, stateChange{before, after})
		}
	}
	for state := range run.Stack().states {
		if !previewed[state.Instance] {
			changes = append(changes, stateChange{state, state})
		}
	}
	return changes
}

// showLeftovers prints what addLeftovers has found.
func showLeftovers(ctx context.Context, r review.Release) {
	var lines []log.Line
	for _, risk := range r.Risks {
		lines = append(lines, risk.Line())
	}
	if len(r.NotChecked) > 0 {
		lines = append(lines, log.Line{Text: review.NotChecked(r.NotChecked)})
	}
	if len(lines) > 0 {
		log.Show(ctx, lines)
	}
}

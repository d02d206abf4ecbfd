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
	var leaving []*release.State
	for _, r := range removals {
		leaving = append(leaving, r.state)
	}
	others := map[string]review.Others{}
	for _, r := range removals {
		if _, known := others[r.server]; !known {
			others[r.server] = othersOn(ctx, run, r.server, leaving)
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
	// Releases that don't depend on each other are deleted in any order, which must not decide the outcome.
	var leaving []*release.State
	for name := range run.Stack().releases {
		isMember := slices.ContainsFunc(members, func(m journal.Member) bool { return m.Resource == object.Digest(name) })
		stays := isMember || run.Stack().retains(name) || run.Flags.Spares(name)
		if state, _ := run.Stack().state(name); state != nil && !stays {
			leaving = append(leaving, state)
		}
	}
	found := release.SurveyRemoval(ctx, p.Spec.Cluster.Client, p.Change, c.prior, othersOn(ctx, run, c.prior.Cluster.Server, leaving))
	found.Masks = masks
	risks, _ := found.Risks()
	return risks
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

// othersOn sums up by their states what becomes of the releases on one cluster. leaving are those that are uninstalled.
func othersOn(ctx context.Context, run *Run, server string, leaving []*release.State) review.Others {
	others := review.Others{Going: map[object.Key]bool{}, Staying: map[object.Key]bool{}, Operated: map[string]bool{}, Destroys: run.Flags.Destroys}
	for _, change := range stateChanges(run) {
		if change.after.Cluster.Server != server {
			continue
		}
		if slices.Contains(leaving, change.after) {
			change.after = &release.State{}
		}
		// Their objects may be named.
		change.after.Hide(ctx)
		keys := object.Keys(object.Stubs(slices.Collect(maps.Keys(change.after.Objects))))
		for _, key := range keys {
			others.Staying[key] = true
		}
		for _, crd := range change.after.CRDs {
			others.Operated[crd.Name] = others.Operated[crd.Name] || review.HasWorkload(keys)
		}
		for id := range change.before.Objects {
			if _, stays := change.after.Objects[id]; !stays && !slices.Contains(change.before.Kept, id) {
				others.Going[object.ParseID(id)] = true
			}
		}
	}
	// What moves from one release to another stays.
	maps.DeleteFunc(others.Going, func(key object.Key, _ bool) bool { return others.Staying[key] })
	return others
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

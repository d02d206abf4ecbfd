package release

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// runChecks fails for what would make the Change fail, or would delete data without consent.
func runChecks(ctx context.Context, s Spec, o Observed, t Target, c plan.Change) (check.Result, error) {
	switch {
	case s.Goal == FindDrift, s.Goal == Uninstall && s.Mode != Apply:
		// Their callers report the refusals.
		return check.Result{}, nil
	case s.Goal == Uninstall, t.Action == Keep && !s.RenderDecides:
		return check.Result{}, checkStored(ctx, s, o, t, c)
	}
	if s.Mode == Apply && t.Action != Keep {
		if err := c.Unreadable(); err != nil {
			return check.Result{}, err
		}
	}
	result, err := checkDraft(ctx, s, o, t, c)
	// What a placeholder deletes, the real value may not, and a recheck doesn't know what other releases take over.
	if leftToUpdate := t.Draft.HasUnknowns() || s.recheck; err != nil || leftToUpdate {
		return result, err
	}
	return result, c.Unconsented()
}

// checkDraft runs all the checks on a rendered chart.
func checkDraft(ctx context.Context, s Spec, o Observed, t Target, c plan.Change) (check.Result, error) {
	r := checkRelease(s, o, t, c)
	r.Draft = t.Draft
	r.Digests = s.Before().Objects
	if t.Action == Revise {
		r.Placeholder = o.Storage.Placeholder(t.Revision, s.Labels)
	}
	if uninstall := s.Replaces.Uninstall; uninstall != nil && s.Mode != Apply {
		r.Preceding = uninstall.Removals()
	}
	good := lastGood(o.History, t.Earlier)
	if good != nil {
		r.Before = good.Objects
		r.HooksBefore = good.Hooks
	}
	if s.CheckImages {
		r.Images.Find = func(ctx context.Context, image string) error {
			return s.Source.Via.FindImage(ctx, image, s.Source.Spec)
		}
		r.Images.Builders = s.ImageBuilders
	}
	if s.Source.Via != nil {
		r.Cache = s.Source.Via
	}
	r.EarlierCharts = earlierCharts(ctx, s, good)
	return check.Run(ctx, r)
}

// checkStored is for a repair or an uninstall. Their objects have passed the checks before, but the rights may have changed.
func checkStored(ctx context.Context, s Spec, o Observed, t Target, c plan.Change) error {
	if err := c.Err(); err != nil {
		return err
	}
	r := checkRelease(s, o, t, c)
	if len(c.Steps())+len(r.RecordVerbs) == 0 {
		return nil
	}
	var err error
	if s.Mode == Apply {
		r.Model, err = liveModel(ctx, s)
	} else {
		// A preview counts on what pending dependencies grant.
		r.Model, err = s.Dependencies.Model(ctx, true)
	}
	if err == nil {
		_, err = check.Run(ctx, r)
	}
	return err
}

func checkRelease(s Spec, o Observed, t Target, c plan.Change) check.Release {
	return check.Release{
		Change: c, Preview: s.Mode != Apply, Final: s.Mode == Preflight, Recheck: s.recheck,
		Records: o.Storage.API(), RecordVerbs: recordVerbs(s, o.History, t.Action, c),
		Waits: s.Waits, SkipChecks: s.SkipChecks, Strict: s.strictFor(t.Action), ServerDryRun: s.ServerDryRun, Races: s.Races,
	}
}

// recordVerbs lists what is done to the release's records, beyond reading them.
func recordVerbs(s Spec, history storage.History, action Action, c plan.Change) []string {
	if s.Goal == Uninstall {
		goWithNamespace := len(plan.With(c.DeleteNamespace, plan.Delete)) > 0
		if len(history) == 0 || goWithNamespace {
			return nil
		}
		return []string{"delete"}
	}
	switch {
	case action == Keep:
		return nil
	case action == Resume:
		return []string{"update"}
	case s.MaxHistory > 0 && len(history) >= s.MaxHistory:
		return []string{"create", "update", "delete"}
	}
	return []string{"create", "update"}
}

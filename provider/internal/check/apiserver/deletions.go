package apiserver

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// deletions asks the admission policies about each object that the update deletes, for good or to make it again.
func (j judge) deletions(ctx context.Context) (verdicts []admission.Verdict) {
	t := j.Timeline
	for _, step := range plan.With(j.Change.Removals(), plan.Delete) {
		// A policy that goes in the same update goes first.
		verdicts = append(verdicts, j.deletion(ctx, &timeline.Entry{Object: step.Object, After: t.Ran}, t.Before(0), t.Before(t.Waiting)))
	}
	for _, e := range t.Entries {
		if e.Step.Action == plan.Recreate {
			verdicts = append(verdicts, j.deletion(ctx, e, t.Before(e.Turn), t.Before(e.Turn)))
		}
		isCleanedUp := e.Due && e.Hook.Deletes(object.OnSuccess) && e.Kind() != object.CRD && e.Step.Action != plan.Keep
		if isCleanedUp {
			verdicts = append(verdicts, j.deletion(ctx, e, t.Before(e.Turn+1), t.Before(e.Turn)))
		}
	}
	return verdicts
}

// deletion judges that of an object as one cluster holds it, by the policies of another.
func (j judge) deletion(ctx context.Context, e *timeline.Entry, holds, meets timeline.Cluster) admission.Verdict {
	verdict := j.chain.JudgeDeletion(ctx, meets, func() object.Object {
		stored, _ := holds.Get(e.Key()) // The view notes what can't be read.
		return object.Object{Unstructured: stored, Source: e.Source}
	})
	for i, f := range verdict.Faults {
		f.Detail = "its deletion: " + f.Detail
		if j.Draft.HasUnknowns() {
			f = f.Unless(UnknownInput)
		}
		verdict.Faults[i] = unlessAdmitted(j.Update, e, f)
	}
	return verdict
}

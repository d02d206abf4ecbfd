package apiserver

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// judge takes writes through admission, each against the cluster at its turn.
type judge struct {
	*Update
	chain *admission.Chain
}

// writes judges the write of an object, and those of the objects that its controller will make.
func (j judge) writes(ctx context.Context, e *timeline.Entry, custom *validate.Schema) []*Write {
	v := validator{Update: j.Update, server: j.chain.Server, entry: e, live: e.Live(), custom: custom}
	w := &Write{Entry: e, request: admission.Write{Object: e.Next(), Old: e.Live(), Schema: custom, Validate: v.validate}}
	isWritten := e.IsWritten()
	if !isWritten && custom == nil {
		return nil
	}
	// An unchanged custom resource need not pass admission again, but a dependency may have changed its CRD under it.
	w.onlyValidated = !isWritten || e.IsIdleTest() || j.Draft.Input.UnknownName
	if w.onlyValidated {
		w.Faults = v.validate(e.Next())
		return []*Write{w}
	}
	if e.HasUnknownLive() {
		// Admission has other rules for an update, and this is the nearest thing to the old object.
		w.request.Old = validate.Created(e.Next()).Unstructured
	}
	w.Verdict = j.admit(ctx, e, w.request)
	w.Faults = append(w.Faults, v.presumedFaults()...)
	if e.Live() != nil && validate.Fails(w.Faults) {
		j.settle(ctx, w)
	}
	// With unknown inputs a refusal may come from a placeholder, which the pods would have too.
	if validate.Fails(w.Faults) || w.mayBeRefused() && j.Draft.Unknown.Has(e.Key(), "") {
		return []*Write{w}
	}
	made := j.madeBy(ctx, w)
	if w.mayBeRefused() {
		// An older server may let a workload pass, and refuse its pods. A rule that it may lack is told once.
		for _, m := range made {
			m.Faults = slices.DeleteFunc(m.Faults, func(f validate.Fault) bool { return f.Conditional && f.Check == validate.Validation })
		}
	}
	return append(made, w)
}

// settle clears a write that admission refuses only for what others have put in the live object, since the update removes that.
func (j judge) settle(ctx context.Context, w *Write) {
	admit := func(next object.Object) admission.Verdict {
		request := w.request
		request.Object = next
		return j.admit(ctx, w.Entry, request)
	}
	judged := w.Step.Settled(plan.JudgeByChecks(func(next object.Object) []validate.Fault { return admit(next).Faults }), merge.Result{Object: w.request.Object})
	if verdict := admit(judged.Object); !validate.Fails(verdict.Faults) {
		w.Verdict = verdict
		w.concede(validate.AdmissionPolicy, judged)
	}
}

// admit judges a write at its turn. If it is retried, a refusal is certain only if it holds once the whole manifest is written.
func (j judge) admit(ctx context.Context, e *timeline.Entry, request admission.Write) admission.Verdict {
	t := j.Timeline
	first := j.chain.Judge(ctx, t.Before(e.Turn), request)
	inManifest := e.Hook == nil && e.Turn >= t.Manifest
	if !inManifest {
		return first
	}
	if !validate.Fails(first.Faults) && !t.ChangesFrom(e.Turn, admission.Kinds) {
		return first
	}
	last := j.chain.Judge(ctx, t.Before(t.Waiting), request)
	if isRetried(e, request) && !validate.Fails(last.Faults) {
		for i, f := range first.Faults {
			const later = "what the chart writes after it changes that"
			if slices.ContainsFunc(last.Faults, func(still validate.Fault) bool { return still.IsLikely() && still.Check == f.Check }) {
				first.Faults[i] = f.UnlessUnlikely(later)
			} else {
				first.Faults[i] = f.Unless(later)
			}
		}
	}
	if slices.ContainsFunc(first.Faults, validate.Fault.Refuses) {
		return first
	}
	for _, f := range last.Faults {
		if f = f.Presumed(); !f.Warning {
			first.Faults = append(first.Faults, f.Harmless("not yet at its turn in this update, but from then on"))
		}
	}
	if request.From != nil {
		first.Charges = last.Charges
	}
	return first
}

// isRetried reports a write that is tried again if it is refused: by a controller, or by the update for a custom resource.
func isRetried(e *timeline.Entry, request admission.Write) bool {
	if e.Hook != nil {
		return false
	}
	return request.From != nil || !object.BuiltIn(e.Kind().Group)
}

func (w *Write) mayBeRefused() bool { return slices.ContainsFunc(w.Faults, validate.Fault.Refuses) }

// concede goes on with a settled object. The preview's diff doesn't show what has given way, so a warning does.
func (w *Write) concede(check validate.Check, judged merge.Result) {
	w.request.Object = judged.Object
	if len(judged.Overruled) > 0 {
		f := fault(check, w.Object, "what the cluster has at %s is not admitted beside the chart's fields, and will give way", log.Some(judged.Overruled, 10))
		f.Warning = true
		w.Faults = append(w.Faults, f)
	}
}

package apiserver

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// overrule puts the server's verdict in the place of ours, as far as it has judged the cluster that the write will meet.
func (j judge) overrule(ctx context.Context, w *Write, a answer) {
	w.answered = !a.elsewhere
	switch {
	case a.refusal == nil:
		w.Faults = accepted(j.Update, w, a)
		j.doubtCured(ctx, w, a.Object)
		if w.answered && !a.unlike {
			w.tried = a.Object
		}
	case w.answered && !validate.Fails(w.Faults):
		w.Faults = refused(ctx, j.Update, w, a)
	}
}

// doubtCured doubts the likely faults that a pod no longer has once the real webhooks have mutated it. Their cause, such as
// a namespace's label, is yet to be written, so the server could not judge them itself.
func (j judge) doubtCured(ctx context.Context, w *Write, mutated object.Object) {
	if mutated.Unstructured == nil || !w.isLikelyRefused() {
		return
	}
	request := w.request
	request.Object = mutated.WithoutServerFields()
	request.SetNamespace(w.request.GetNamespace())
	remaining := j.admit(ctx, w.Entry, request).Faults
	for i, f := range w.Faults {
		if !slices.ContainsFunc(remaining, func(still validate.Fault) bool { return still.Check == f.Check && still.IsLikely() }) {
			w.Faults[i] = f.Doubted()
		}
	}
}

// accepted returns the faults that an accepted dry run leaves, and the server's warnings.
func accepted(u *Update, w *Write, a answer) []validate.Fault {
	isPending := func(key object.Key) bool { return u.Timeline.IsPending(w.Turn, key) }
	faults := slices.DeleteFunc(w.Faults, func(f validate.Fault) bool {
		// The server's warning takes the place of ours, but not under the name that strictChecks lists.
		givesWay := f.Echo && w.answered && !u.Strict.Has(f.Check)
		wouldHaveShown := f.Refuses() || givesWay
		return wouldHaveShown && a.covers(f) && !slices.ContainsFunc(f.By, isPending)
	})
	warningsApply := w.answered && w.Made == nil && w.Kind() != object.CRD
	if !warningsApply {
		return faults
	}
	for _, warning := range a.Warnings {
		f := fault(validate.ServerDryRun, w.Object, "%s", warning)
		f.Warning = true
		f.Echo = true
		faults = append(faults, f)
	}
	return faults
}

// covers reports whether an accepted dry run disproves a fault.
func (a answer) covers(f validate.Fault) bool {
	if a.elsewhere {
		return f.Check == validate.Validation && !isAdmission(f)
	}
	readsWhatWasDropped := f.Check == validate.AdmissionPolicy || f.Check == validate.Quota
	return !a.unlike || !readsWhatWasDropped
}

// holdsAnywhere reports a refusal that a dry run in another namespace can disprove.
func holdsAnywhere(f validate.Fault) bool { return f.Refuses() && answer{elsewhere: true}.covers(f) }

// refused returns the faults of a write whose dry run was refused. One that foresaw that gives way, if the refusal is certain.
func refused(ctx context.Context, u *Update, w *Write, a answer) []validate.Fault {
	f := fault(validate.ServerDryRun, w.request.Object, "the server refuses a dry run: %s", log.Shortened(ctx, withoutValues(w.Object, a.refusal)))
	at := slices.IndexFunc(w.Faults, validate.Fault.IsLikely)
	if at < 0 {
		at = slices.IndexFunc(w.Faults, validate.Fault.Refuses)
	}
	switch {
	case at >= 0 && mayBeForAnotherReason(w, a, w.Faults[at]):
		for i, foreseen := range w.Faults {
			w.Faults[i] = foreseen.Doubted()
		}
	case at >= 0 && confirms(u, w, a, w.Faults[at]):
		// Under the name of the check that foresaw it, so that skipChecks goes on working.
		f.Check = w.Faults[at].Check
		f.By = w.Faults[at].By
		return slices.Replace(w.Faults, at, at+1, f)
	}
	if at >= 0 && !a.ofContents {
		return w.Faults
	}
	// A controller is another user than we are, which a policy or a webhook may go by.
	mayGoByUser := w.Made != nil && (w.ByUser || !a.ofContents)
	if pending := pendingChange(u, w, a); pending != "" {
		f = f.Unless(pending + " changes that")
	} else if a.unlike || mayGoByUser {
		f = f.Unless("it treats the real one otherwise")
	}
	return append(w.Faults, f)
}

// mayBeForAnotherReason reports a refusal that a controller's object may get though its fault is cured: by a webhook, or
// by a quota that the present pods fill.
func mayBeForAnotherReason(w *Write, a answer, f validate.Fault) bool {
	if w.Made == nil {
		return false
	}
	isFull := slices.ContainsFunc(w.Charges, func(charge admission.Charge) bool { return !charge.Fits() })
	return a.isWebhooks() || isFull && f.Explicit && !f.Privileged
}

// confirms reports whether a refused dry run shows that nothing cures a fault.
func confirms(u *Update, w *Write, a answer, f validate.Fault) bool {
	mayGoByUser := w.Made != nil && w.ByUser && !f.Privileged
	if f.IsLikely() && f.Explicit {
		return !mayGoByUser && !mayBeCuredFirst(u.Timeline, f)
	}
	mayGoOtherwise := !a.covers(f) || mayGoByUser || len(w.After) > 0
	return !mayGoOtherwise && pendingChange(u, w, a) == ""
}

// withoutValues words a refusal. That of a Secret may quote its data, in a form that nothing would mask.
func withoutValues(o object.Object, refusal error) string {
	var status apierrors.APIStatus
	namesFields := apierrors.IsInvalid(refusal) && errors.As(refusal, &status) && status.Status().Details != nil
	if o.Kind() != object.Secret || !namesFields {
		return refusal.Error()
	}
	var fields []string
	for _, cause := range status.Status().Details.Causes {
		if cause.Field == "" {
			return refusal.Error()
		}
		fields = append(fields, cause.Field)
	}
	return "it is invalid at " + log.Some(fields, 4)
}

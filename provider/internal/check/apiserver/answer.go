package apiserver

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// overrule puts the server's verdict in the place of ours, as far as it has judged the cluster that the write will meet.
func overrule(ctx context.Context, u *Update, w *Write, a answer) {
	w.answered = !a.elsewhere
	switch {
	case a.refusal == nil:
		w.Faults = accepted(u.Timeline, w, a)
	case w.answered && !validate.Fails(w.Faults):
		w.Faults = refused(ctx, u, w, a)
	}
}

// accepted returns the faults that an accepted dry run leaves, and the server's warnings.
func accepted(t *timeline.Timeline, w *Write, a answer) []validate.Fault {
	isPending := func(key object.Key) bool { return t.IsPending(w.Turn, key) }
	faults := slices.DeleteFunc(w.Faults, func(f validate.Fault) bool {
		wouldHaveShown := f.Refuses() || f.Echo && w.answered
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
	case at >= 0 && confirms(u, w, a, w.Faults[at]):
		// Under the name of the check that foresaw it, so that skipChecks goes on working.
		f.Check = w.Faults[at].Check
		f.By = w.Faults[at].By
		return slices.Replace(w.Faults, at, at+1, f)
	case at >= 0 && !a.ofContents:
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

// confirms reports whether a refused dry run shows that nothing cures a fault.
func confirms(u *Update, w *Write, a answer, f validate.Fault) bool {
	switch {
	case w.Made != nil && a.isWebhooks():
		// The fault may be cured, and the webhook object to something else.
		return false
	case f.IsLikely() && f.Explicit:
		return !mayBeCuredFirst(u.Timeline, f)
	}
	mayGoByUser := w.Made != nil && w.ByUser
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

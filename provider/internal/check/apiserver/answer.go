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
		w.Faults = append(w.Faults, refused(ctx, u, w, a)...)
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

// refused returns the fault for a refused dry run, unless that says no more than a warning which the write has already.
func refused(ctx context.Context, u *Update, w *Write, a answer) []validate.Fault {
	f := fault(validate.ServerDryRun, w.request.Object, "the server refuses a dry run: %s", log.Shortened(ctx, withoutValues(w.Object, a.refusal)))
	predicted := slices.IndexFunc(w.Faults, validate.Fault.Refuses)
	pending := pendingChange(u, w, a.refusal)
	// A controller is another user than we are, which a policy or a webhook may go by.
	isValidating := func(key object.Key) bool { return key.GroupKind == object.ValidatingWebhook }
	dependsOnUser := w.Made != nil && (len(w.NotChecked) > 0 || slices.ContainsFunc(w.Webhooks, isValidating))
	mayGoOtherwise := pending != "" || a.unlike || dependsOnUser || len(w.After) > 0
	switch {
	case predicted >= 0 && mayGoOtherwise:
		return nil
	case predicted >= 0:
		// Under the name of the check that predicted it, so that skipChecks goes on working.
		f.Check = w.Faults[predicted].Check
	case pending != "":
		f = f.Unless(pending + " changes that")
	case a.unlike || w.Made != nil:
		f = f.Unless("it treats the real one otherwise")
	}
	return []validate.Fault{f}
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

package apiserver

import (
	"regexp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// UnknownInput is the condition, for Fault.Unless, under which a placeholder is to blame.
const UnknownInput = "it comes from an unknown input"

// weigh judges the faults of a write by all that may still change them, and by what they mean for this update.
func weigh(u *Update, w *Write) (weighed []validate.Fault) {
	namespaceMayExist := w.Key() == u.Draft.Input.Release.NamespaceKey() && w.Step.Action == plan.Create && u.Model.Offline()
	for _, f := range w.Faults {
		// The update hears these from the server itself.
		if f.Echo && !u.foretells(f.Check) {
			continue
		}
		// A preview fails for what is likely. Without the server's word an update tries, but not with a privileged pod.
		if !u.isLastChance() || f.Privileged {
			f = f.Presumed()
		}
		if w.Made != nil {
			f = ofWorkload(u.Waits, w, f)
		}
		switch {
		case isAdmission(f) && namespaceMayExist:
			f = f.Unless("it exists already")
		case isAdmission(f):
			f = unlessAdmitted(u, w.Entry, f)
		case f.Path == "" && u.Draft.Unknown.Has(f.Object, ""):
			// A fault of the whole object may come from any of its fields.
			continue
		}
		weighed = append(weighed, w.Weigh(f))
	}
	return weighed
}

// isAdmission reports a fault that other objects than a CRD lead to.
func isAdmission(f validate.Fault) bool {
	return slices.ContainsFunc(f.By, func(key object.Key) bool { return key.GroupKind != object.CRD })
}

// unlessAdmitted makes a warning of a refusal by objects that may be otherwise at the entry's turn.
func unlessAdmitted(u *Update, e *timeline.Entry, f validate.Fault) validate.Fault {
	view := u.Timeline.View
	if unknown := view.UnknownObjects(); len(unknown) > 0 {
		return f.Unless(log.Some(unknown, 2) + ", whose objects are not known, changes that")
	}
	hooks := withAccounts(e.After)
	for _, key := range f.By {
		if view.HasUnknownFields(key) || u.Draft.Unknown.Has(key, "") {
			return f.Unless(UnknownInput + " of " + key.String())
		}
		f = unlessChangedBy(u, hooks, key, f)
	}
	mayReadUnknowns := f.Check == validate.AdmissionPolicy || !hasOnlyUnknownSettings(u.Draft, e.Key())
	if u.Draft.Unknown.Has(e.Key(), "") && mayReadUnknowns {
		return f.Unless(UnknownInput)
	}
	return f
}

// unlessChangedBy makes a warning of a fault if one of some hooks has the right to change its cause.
func unlessChangedBy(u *Update, hooks []object.Hook, cause object.Key, f validate.Fault) validate.Fault {
	api, _ := u.Model.APIs.Nearest(cause.WithVersion(""))
	for _, hook := range hooks {
		if !f.Warning && u.Access().MayChange(hook.Object, cause, api.Resource) {
			return f.Unless("the hook " + hook.Key().String() + " changes or deletes " + cause.String() + " first")
		}
	}
	return f
}

// withAccounts returns the hooks that name an account. The default one has no rights to speak of.
func withAccounts(hooks []object.Hook) []object.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook object.Hook) bool {
		_, named := access.AccountOf(hook.Object)
		return !named
	})
}

// applicationSetting matches the path of a field that neither Pod Security, a LimitRange nor a quota reads.
var applicationSetting = regexp.MustCompile(`(^|\.)(image|imagePullSecrets|env|envFrom|command|args|labels|annotations)($|[.\[])`)

func hasOnlyUnknownSettings(d *draft.Draft, key object.Key) bool {
	return !d.IsUnknown(key) && !slices.ContainsFunc(d.Unknown[key.ID()], func(path string) bool { return !applicationSetting.MatchString(path) })
}

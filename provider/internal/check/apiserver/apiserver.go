// Package apiserver works out what the API server will make of each write and deletion of an update. It runs the server's
// own validation and admission against the timeline, and lets dry runs on the real server overrule that.
package apiserver

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
)

// Update is what is judged.
type Update struct {
	timeline.Update
	Timeline *timeline.Timeline
	// Model has the chart's templated CRDs too.
	Model *model.Model
	// Before is the deployed manifest, if it could be read.
	Before map[object.Key]object.Object
	// Access gives what the chart's own accounts may do.
	Access func() access.Rights
	Waits  ready.Policy
	// CheckCRD has the result of validate.CRD.
	CheckCRD func(object.Object) []validate.Fault
	// Preview and Final are as in check.Release. ServerDryRun asks for a dry run of every write.
	Preview, Final, ServerDryRun bool
	Strict                       validate.Strict
}

// foretells reports whether a check tells beforehand what an update would otherwise hear from the server as it writes.
func (u *Update) foretells(check validate.Check) bool { return u.Preview || u.Strict.Has(check) }

// isLastChance reports that no other check will come before something is written.
func (u *Update) isLastChance() bool { return !u.Preview || u.Final }

// Write is a request that the update leads to, with the verdict on it.
type Write struct {
	// Entry is the chart's object that leads to it.
	*timeline.Entry
	admission.Verdict
	// Made is set for an object that the entry's controller makes.
	Made *Made

	request admission.Write
	// onlyValidated says that it doesn't meet admission, or that too little is known to say what it would meet.
	onlyValidated bool
	// answered says that the API server has given its own verdict.
	answered bool
	// tried is what an accepted dry run of the very object would have stored.
	tried object.Object
}

// Outcome is what the API server will make of an update.
type Outcome struct {
	Kinds
	// Writes holds those that meet admission.
	Writes []*Write
	// Faults are weighed by all that may still change them. Each has the name of the check that reports it.
	Faults []validate.Fault
	// UnknownPolicies names the policies whose verdict can't be known, and Webhooks the configurations of those that will
	// see a write which the server was not asked about.
	UnknownPolicies, Webhooks []string
	// Unasked holds the objects for which a dry run was wanted and could not be made.
	Unasked []object.Key
}

// Judge judges each write of the update, those that it leads to, and its deletions.
func Judge(ctx context.Context, u *Update) (*Outcome, error) {
	kinds, served, err := resolveKinds(ctx, u)
	if err != nil {
		return nil, err
	}
	out := &Outcome{Kinds: kinds}
	j := judge{u, &admission.Chain{Server: validate.ServerOf(u.Model.Version), APIs: u.Model.APIs}}
	var named []servedEntry
	for _, e := range served {
		if e.GetName() == "" && e.GetGenerateName() != "" {
			out.Faults = append(out.Faults, fault(validate.Validation, e.Object,
				"it has the generateName %s and no name, which only a hook may: a release must find its objects again", e.GetGenerateName()))
		} else {
			named = append(named, e)
		}
	}
	writes := make([][]*Write, len(named))
	if err := kube.Each(ctx, named, func(i int, s servedEntry) error {
		writes[i] = j.writes(ctx, s.Entry, s.schema)
		return nil
	}); err != nil {
		return nil, err
	}
	all := slices.Concat(writes...)
	out.Writes = slices.DeleteFunc(slices.Clone(all), func(w *Write) bool { return w.onlyValidated })
	if out.Unasked, err = j.askServer(ctx, out.Writes); err != nil {
		return nil, err
	}
	for _, w := range all {
		out.Faults = append(out.Faults, weigh(u, w)...)
		if !w.answered && !w.IsIdleHook() {
			out.addUnknowns(w.Verdict)
		}
	}
	for _, verdict := range j.deletions(ctx) {
		out.Faults = append(out.Faults, verdict.Faults...)
		out.addUnknowns(verdict)
	}
	return out, nil
}

func (o *Outcome) addUnknowns(verdict admission.Verdict) {
	o.UnknownPolicies = append(o.UnknownPolicies, verdict.NotChecked...)
	for _, key := range verdict.Webhooks {
		o.Webhooks = append(o.Webhooks, key.Name)
	}
}

func fault(check validate.Check, o object.Object, format string, args ...any) validate.Fault {
	f := validate.Faultf(o, format, args...)
	f.Check = check
	return f
}

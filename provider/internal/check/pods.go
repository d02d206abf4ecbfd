package check

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// made describes the pods or the claims that a workload's controller makes.
type made struct {
	// noun names them, and path is that of their template.
	noun, path string
	rollout    ready.Rollout
	// count is how many will be made that are no replacements.
	count int64
	// replaces says that the present pods make way, and freed is what each gives back.
	replaces bool
	freed    []admission.Charge
}

// judgeMade tries the first pod, and the first claims, that the write of a workload leads to.
func (c *checker) judgeMade(ctx context.Context, of *trial) (trials []*trial) {
	if object.TemplatePath(of.Kind()) == nil {
		return nil
	}
	workload := of.Admitted
	if workload.Unstructured == nil {
		workload = validate.Defaulted(of.write.Object)
	}
	pod, path := admission.PodOf(workload)
	var old object.Object
	if live := of.live(); live != nil {
		old, _ = admission.PodOf(validate.Defaulted(object.Object{Unstructured: live}))
	}
	changed := old.Unstructured != nil && !reflect.DeepEqual(old.Object, pod.Object)
	rollout := ready.RolloutOf(workload.Unstructured, of.live(), changed)
	if !rollout.MakesPods() {
		return nil
	}
	try := func(o object.Object, m made) *trial {
		m.rollout, m.count = rollout, rollout.Wanted-rollout.Present
		t := &trial{subject: of.subject, made: &m, write: admission.Write{Object: o, From: &of.Verdict, Validate: c.validateMade}}
		t.Verdict = c.admit(ctx, of.subject, t.write)
		return t
	}
	pods := try(pod, made{noun: "pods", path: strings.Join(path, ".")})
	if changed && len(pods.Charges) > 0 {
		pods.made.replaces = true
		pods.made.freed = try(old, made{}).Charges
	}
	if rollout.Wanted > rollout.Present {
		for i, claim := range admission.ClaimsOf(workload, rollout.Present) {
			// It may have outlived an earlier StatefulSet.
			if exists, err := c.timeline.before(of.turn).Has(claim.Key()); !exists && err == nil {
				trials = append(trials, try(claim, made{noun: "volume claims", path: fmt.Sprintf("spec.volumeClaimTemplates[%d]", i)}))
			}
		}
	}
	return append(trials, pods)
}

// validateMade leaves out the warnings, which the workload has had.
func (c *checker) validateMade(o object.Object) []validate.Fault {
	return slices.DeleteFunc(c.chain.Server.BuiltIn(o, nil), func(f validate.Fault) bool { return !f.Refuses() })
}

// ofWorkload turns a fault of a pod or a claim into one of its workload, which is an error only if the update waits for it.
func (c *checker) ofWorkload(t *trial, f validate.Fault) validate.Fault {
	f.Object = t.Key()
	if f.Path != "" {
		f.Path = t.made.path + "." + f.Path
	}
	if f.Echo {
		f.Detail = "its " + t.made.noun + ": " + f.Detail
		return f
	}
	f.Detail = "its " + t.made.noun + " will be refused: " + f.Detail
	if t.isUnseen() {
		f = f.Unless("this update makes none")
	}
	if isRun := t.hook != nil && t.hook.Runs(); isRun || t.hook == nil && c.Waits.Stalls(t.made.rollout) {
		return f
	}
	return f.Harmless("this update doesn't wait for them")
}

// quotas warns of those that have too little left for the update.
func (c *checker) quotas(trials []*trial) {
	var ledger admission.Ledger
	for _, t := range trials {
		switch {
		case t.hook != nil && !t.due, t.isUnseen():
		case t.hook != nil && t.step.Live.Object != nil && t.made == nil:
			// It takes the place of the one that is there.
		case t.hook != nil && t.hook.Runs():
			ledger.Borrow(t.Key(), t.Charges)
		case t.made == nil:
			ledger.Add(t.Key(), t.Charges, 1)
		case t.Kind() == object.CronJob:
			ledger.Borrow(t.Key(), t.Charges)
		default:
			ledger.Add(t.Key(), t.Charges, t.made.count)
			if t.made.replaces {
				ledger.Add(t.Key(), admission.Growth(t.made.freed, t.Charges), min(t.made.rollout.Present, t.made.rollout.Wanted))
			}
			if t.made.rollout.Surges() {
				ledger.Borrow(t.Key(), t.Charges)
			}
		}
	}
	for _, o := range ledger.Overdrafts() {
		c.add(validate.Fault{Check: validate.Quota, Object: o.Quota, By: o.Payers, Warning: true, Detail: fmt.Sprintf(
			"it has too little left for %s, unless other objects go: they would bring it to %s", log.Some(o.Payers, 3), o.Needs)})
	}
}

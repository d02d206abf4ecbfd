package apiserver

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Made describes the pods or the claims that a workload's controller makes.
type Made struct {
	Rollout ready.Rollout
	// Replaces says that the present pods make way, and Freed is what each gives back.
	Replaces bool
	Freed    []admission.Charge
	// noun names them, and path is that of their template.
	noun, path string
	// workload is the write that leads to them, and mayBeMutated says that admission may change their template there.
	workload     admission.Write
	mayBeMutated bool
}

// madeBy judges the first pod, and the first claims, that the write of a workload leads to.
func (j judge) madeBy(ctx context.Context, of *Write) (writes []*Write) {
	if object.TemplatePath(of.Kind()) == nil {
		return nil
	}
	workload := of.Admitted
	if workload.Unstructured == nil {
		workload = validate.Defaulted(of.request.Object)
	}
	pod, path := admission.PodOf(workload)
	var old object.Object
	if live := of.Live(); live != nil {
		old, _ = admission.PodOf(validate.Defaulted(object.Object{Unstructured: live}))
	}
	changed := old.Unstructured != nil && !reflect.DeepEqual(old.Object, pod.Object) && !keepsTemplate(of, old)
	// A Job's template can't change, so no update makes its pods again.
	isRolledOut := of.Rechecked && old.Unstructured != nil && of.Kind() != object.Job
	changed = changed || isRolledOut
	rollout := ready.RolloutOf(workload.Unstructured, of.Live(), changed)
	if !rollout.MakesPods() {
		return nil
	}
	try := func(o object.Object, made Made) *Write {
		made.Rollout = rollout
		made.workload = of.request
		made.mayBeMutated = of.MayBeMutated()
		w := &Write{Entry: of.Entry, Made: &made, request: admission.Write{Object: o, From: &of.Verdict, Validate: j.validateMade}}
		w.Verdict = j.admit(ctx, of.Entry, w.request)
		return w
	}
	pods := try(pod, Made{noun: "pods", path: strings.Join(path, ".")})
	if changed && len(pods.Charges) > 0 {
		pods.Made.Replaces = true
		pods.Made.Freed = try(old, Made{}).Charges
	}
	if rollout.Wanted > rollout.Present {
		for i, claim := range admission.ClaimsOf(workload, rollout.Present) {
			// It may have outlived an earlier StatefulSet.
			if exists, err := j.Timeline.Before(of.Turn).Has(claim.Key()); !exists && err == nil {
				writes = append(writes, try(claim, Made{noun: "volume claims", path: fmt.Sprintf("spec.volumeClaimTemplates[%d]", i)}))
			}
		}
	}
	return append(writes, pods)
}

func podOf(workload object.Object) object.Object {
	pod, _ := admission.PodOf(workload)
	return pod
}

// isAwaited reports a write without which the update can't succeed.
func (w *Write) isAwaited(waits ready.Policy) bool {
	switch {
	case w.Made == nil:
		return !w.IsIdleHook()
	case w.Hook != nil:
		return w.IsRunningHook()
	}
	return waits.Stalls(w.Made.Rollout)
}

// keepsTemplate reports an update whose pod differs from the present one only by what admission will rewrite again.
func keepsTemplate(workload *Write, present object.Object) bool {
	return len(workload.Step.Rewritten()) > 0 && reflect.DeepEqual(present.Object, podOf(validate.Defaulted(workload.Step.Expected().Object)).Object)
}

// validateMade leaves out the warnings, which the workload has had.
func (j judge) validateMade(o object.Object) []validate.Fault {
	return slices.DeleteFunc(j.chain.Server.BuiltIn(o, nil), func(f validate.Fault) bool { return !f.Refuses() })
}

// ofWorkload turns a fault of a pod or a claim into one of its workload, which is an error only if the update waits for it.
func ofWorkload(waits ready.Policy, w *Write, f validate.Fault) validate.Fault {
	f.Object = w.Key()
	if f.Path != "" {
		f.Path = w.Made.path + "." + f.Path
	}
	if f.Echo {
		f.Detail = "its " + w.Made.noun + ": " + f.Detail
		return f
	}
	f.Detail = "its " + w.Made.noun + " will be refused: " + f.Detail
	if w.HasUnknownLive() {
		f = f.Unless("this update makes none")
	}
	if w.isAwaited(waits) {
		return f
	}
	return f.Harmless("this update doesn't wait for them")
}

package plan

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// judge holds the merge of a step to the API server's rules for its kind.
func (w writer) judge(step Step) merge.Judge {
	live := step.Live.Whole()
	kind := step.Kind()
	check := func(next object.Object) []validate.Fault {
		if kind == object.CRD {
			// Its versions are written in one piece, so their large schemas hold no conflict.
			return validate.CRD(next.WithoutSchemas())
		}
		if custom := w.schemaOf(kind); custom != nil {
			return custom.Check(next, live)
		}
		return validate.Server{}.BuiltIn(next, live)
	}
	return merge.Judge{Costly: isCustom(kind) || kind == object.CRD, Faults: JudgeByChecks(check)}
}

// JudgeByChecks makes a judge of merges from a function that finds faults.
func JudgeByChecks(check func(next object.Object) []validate.Fault) func(object.Object) []string {
	return func(next object.Object) (faults []string) {
		for _, f := range check(next) {
			if f.Refuses() {
				faults = append(faults, tree.WithoutLabels(f.Path)+": "+f.Detail)
			}
		}
		return faults
	}
}

func (w writer) schemaOf(kind schema.GroupKind) *validate.Schema {
	if w.Schemas == nil || !isCustom(kind) {
		return nil
	}
	return w.Schemas(kind)
}

// mostDryRuns bounds the search for a conflict in one object.
const mostDryRuns = 100

// JudgeByDryRuns makes a judge of merges from dry runs. Once those are used up the last verdict is repeated, so that
// nothing more gives way.
func JudgeByDryRuns(dryRun func(next object.Object) error) func(object.Object) []string {
	var refusal error
	asked := 0
	return func(next object.Object) []string {
		asked++
		if asked <= mostDryRuns {
			refusal = dryRun(next)
		}
		return causesOf(refusal)
	}
}

func causesOf(refusal error) (faults []string) {
	var status apierrors.APIStatus
	if errors.As(refusal, &status) && status.Status().Details != nil {
		for _, cause := range status.Status().Details.Causes {
			faults = append(faults, tree.WithoutLabels(cause.Field)+": "+cause.Message)
		}
	}
	if refusal != nil && len(faults) == 0 {
		return []string{refusal.Error()}
	}
	return faults
}

// Settled holds what Merged has returned for an update to one more judge, who is costly to ask.
func (s Step) Settled(faults func(next object.Object) []string, merged merge.Result) merge.Result {
	in := s.merging
	if len(s.Paths) == 0 {
		in.Wanted = s.Object
		in.Live = s.Live.Whole()
	}
	in.Judge = merge.Judge{Faults: faults, Costly: true}
	judged := merge.Settle(in, merged.Object)
	judged.Overruled = slices.Concat(merged.Overruled, judged.Overruled)
	return judged
}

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
	return merge.Judge{Costly: isCustom(kind) || kind == object.CRD, Faults: refusalsOf(check)}
}

func refusalsOf(check func(next object.Object) []validate.Fault) func(object.Object) []string {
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

// JudgedBy holds what Merged has returned for an update to one more judge, who is costly to ask.
func (s Step) JudgedBy(check func(next object.Object) []validate.Fault, merged merge.Result) merge.Result {
	return s.settled(refusalsOf(check), merged)
}

// mostDryRuns bounds the search for a conflict in one object.
const mostDryRuns = 100

// JudgedByServer is JudgedBy for dry runs. Once those are used up the last verdict is repeated, so that nothing more gives way.
func (s Step) JudgedByServer(dryRun func(next object.Object) error, merged merge.Result) merge.Result {
	var refusal error
	asked := 0
	return s.settled(func(next object.Object) []string {
		asked++
		if asked <= mostDryRuns {
			refusal = dryRun(next)
		}
		return causesOf(refusal)
	}, merged)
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

func (s Step) settled(faults func(next object.Object) []string, merged merge.Result) merge.Result {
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

package change

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/merge"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
)

// judge holds the merge of a step to the API server's rules for its kind.
func (p *planner) judge(step Step) merge.Judge {
	live, kind := step.Live.Whole(), step.Kind()
	check := func(next object.Object) []validate.Fault {
		if kind == object.CRD {
			// Its versions are written in one piece, so their large schemas hold no conflict.
			return validate.CRD(next.WithoutSchemas())
		}
		if custom := p.schemaOf(kind); custom != nil {
			return custom.Check(next, live)
		}
		return validate.Server{}.BuiltIn(next, live)
	}
	return merge.Judge{Costly: isCustom(kind) || kind == object.CRD, Faults: func(next object.Object) (faults []string) {
		for _, f := range check(next) {
			if f.Refuses() {
				faults = append(faults, tree.WithoutLabels(f.Path)+": "+f.Detail)
			}
		}
		return faults
	}}
}

func (p *planner) schemaOf(kind schema.GroupKind) *validate.Schema {
	if p.Schemas == nil || !isCustom(kind) {
		return nil
	}
	return p.Schemas(kind)
}

// JudgedBy holds what Merged has returned for an update to one more judge, who is costly to ask.
func (s Step) JudgedBy(faults func(next object.Object) []string, merged merge.Result) merge.Result {
	in := s.merging
	if len(s.Paths) == 0 {
		in.Wanted, in.Live = s.Object, s.Live.Whole()
	}
	in.Judge = merge.Judge{Faults: faults, Costly: true}
	judged := merge.Settle(in, merged.Object)
	judged.Overruled = slices.Concat(merged.Overruled, judged.Overruled)
	return judged
}

package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// deletions asks the admission policies about each object that the update deletes, for good or to make it again.
func (c *checker) deletions(ctx context.Context) {
	t := c.timeline
	judge := func(s *subject, read, meets int) {
		stored := func() object.Object {
			u, _ := t.before(read).Get(s.Key()) // The view notes what can't be read.
			return object.Object{Unstructured: u, Source: s.Source}
		}
		verdict := c.chain.JudgeDeletion(ctx, t.before(meets), stored)
		for _, f := range verdict.Faults {
			f.Detail = "its deletion: " + f.Detail
			if c.HasUnknowns() {
				f = f.Unless(unknownInput)
			}
			c.add(c.unlessAdmitted(s, f))
		}
		c.noteUnchecked(verdict)
	}
	for _, step := range plan.With(c.Change.Removals(), plan.Delete) {
		// A policy that goes in the same update goes first.
		judge(&subject{Object: step.Object, after: t.ran}, 0, t.waiting)
	}
	for _, s := range t.subjects {
		if s.step.Action == plan.Recreate {
			judge(s, s.turn, s.turn)
		}
		if s.due && s.hook.Deletes(object.OnSuccess) && s.Kind() != object.CRD && s.step.Action != plan.Keep {
			judge(s, s.turn+1, s.turn)
		}
	}
}

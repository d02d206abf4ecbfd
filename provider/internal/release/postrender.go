package release

import (
	"context"
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// PostRendererChanged reports whether the post-renderer does something else than it did with the same inputs, or now
// fails. It warns if that can't be told.
func (t *Task) PostRendererChanged(ctx context.Context, want *Want) bool {
	changed, err := t.comparePostRenderer(log.Muted(ctx), want)
	if err != nil && ctx.Err() == nil {
		log.Warn(ctx, "not checked: whether the post-renderer's output has changed: %v. "+
			"To apply it whatever it is, change another input, such as `description`.", err)
	}
	return changed
}

func (t *Task) comparePostRenderer(ctx context.Context, want *Want) (changed bool, err error) {
	course := Course{Action: Keep, Revision: t.Prior.Status.Revision, Operation: t.Prior.Operation}
	at, err := t.moment(ctx, want, &Proposal{History: t.rememberedHistory(), Course: course, preview: true})
	if err != nil {
		return false, err
	}
	d := draft.ProbePostRenderer(ctx, want.Draft, at)
	switch {
	case d == nil:
		return false, errors.New("the chart doesn't render against the cluster as it is seen now")
	case d.Record == nil:
		// The update says how it fails.
		return true, nil
	case t.Prior.PostRendered != nil:
		return d.EditsDiffer(ctx, t.Prior.PostRendered), nil
	}
	// The state of an earlier version has only the result.
	if t.Cluster != nil {
		if stored, err := t.Records().Open(ctx, course.Revision); err == nil {
			return d.DiffersBeyondLookups(ctx, stored)
		}
	}
	if t.Prior.Describes(d.Record) {
		return false, nil
	}
	return false, errors.New("the chart renders differently, and the release's record is needed to tell why")
}

package release

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Rendering is a release's objects and hooks, for a policy pack.
type Rendering struct {
	// Objects is nil if the chart didn't render.
	Objects []any
	// Incomplete says that unknown inputs may add objects, or are why there are none.
	Incomplete bool
	// Guessed says that lookups may be answered otherwise in the update.
	Guessed bool
}

// ForPolicies renders the release as its update will, with the given value for each unknown field.
func (t *Task) ForPolicies(ctx context.Context, want *Want, unknown any) (r Rendering, err error) {
	p, _, err := t.look(ctx, want)
	if err != nil {
		return r, err
	}
	p.Course = want.course(p.History)
	d, err := t.draft(ctx, want, p)
	if err != nil {
		return r, err
	}
	if d.Record == nil || d.Unknown[diff.Everything] != nil {
		return Rendering{Incomplete: d.HasUnknowns()}, nil
	}
	r = Rendering{Objects: []any{}, Guessed: d.HasUnknownLookups()}
	for id := range d.Unknown {
		r.Incomplete = r.Incomplete || d.IsUnknown(object.ParseID(id))
	}
	masks := review.Masks{Generated: d.Varying(ctx), Unknown: d.Unknown}
	for _, o := range slices.Concat(d.Folder.Objects, d.Record.All()) {
		if !d.Unknown.Whole(o.Key()) {
			r.Objects = append(r.Objects, masks.ForPolicies(o, unknown))
		}
	}
	return r, nil
}

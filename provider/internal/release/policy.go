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
	// UnknownObjects says that unknown inputs may add objects, or are why there are none.
	UnknownObjects bool
	// UnknownLookups says that lookups may be answered otherwise in the update.
	UnknownLookups bool
}

// ForPolicies renders the release as its update will, with the given value for each unknown field.
func ForPolicies(ctx context.Context, s Spec, unknown any) (Rendering, error) {
	s, err := fetchForPreview(ctx, s)
	if err != nil || s.lacksChart() {
		return Rendering{UnknownObjects: true}, err
	}
	o, err := observeHistory(ctx, s)
	if err != nil {
		return Rendering{}, err
	}
	d, err := renderAgain(ctx, s, o, chooseCourse(s, o.History))
	if err != nil {
		return Rendering{}, err
	}
	if d.Record == nil || d.Unknown[diff.Everything] != nil {
		return Rendering{UnknownObjects: d.HasUnknowns()}, nil
	}
	r := Rendering{Objects: []any{}, UnknownLookups: d.HasUnknownLookups()}
	for id := range d.Unknown {
		r.UnknownObjects = r.UnknownObjects || d.IsUnknown(object.ParseID(id))
	}
	masks := review.Masks{Generated: d.Varying(ctx), Unknown: d.Unknown}
	for _, o := range slices.Concat(d.Folder.Objects, d.Record.All()) {
		if !d.Unknown.Whole(o.Key()) {
			r.Objects = append(r.Objects, masks.ForPolicies(o, unknown))
		}
	}
	return r, nil
}

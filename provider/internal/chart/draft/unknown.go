package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// firstRender is the render that a draft starts from. It has no record if the unknown inputs keep the chart from rendering.
type firstRender struct {
	rendering
	variant     variant
	unknown     diff.Fields
	unknownCRDs []object.Object
	notChecked  []string
}

func renderFirst(ctx context.Context, r renderer) (first firstRender, err error) {
	if r.in.hasUnknowns() {
		first, err = renderWithPlaceholders(ctx, r)
	} else {
		first = firstRender{variant: r.variant, unknown: diff.Fields{}}
		first.rendering, err = r.render(ctx, nil)
	}
	if len(first.unfollowed) > 0 {
		first.notChecked = slices.Insert(first.notChecked, 0,
			"the part of values.schema.json that lies outside the chart, which is never read: "+log.Some(first.unfollowed, 3))
	}
	return first, err
}

// renderWithPlaceholders renders with each placeholder for the unknown inputs. It fails only for a reason that none of them causes.
func renderWithPlaceholders(ctx context.Context, r renderer) (firstRender, error) {
	first := firstRender{variant: r.variant, unknown: diff.Fields{}}
	var failures []error
	compared := false
	for i, placeholder := range placeholders {
		trial := r
		trial.variant = variant{placeholder: placeholder}
		var rename adjustment
		if r.in.UnknownName && i > 0 {
			rename = func(_ *render.Chart, options *render.Options) {
				options.Release = object.Release{Name: fmt.Sprint("name", i), Namespace: fmt.Sprint("namespace", i)}
			}
		}
		out, err := trial.render(ctx, rename)
		switch {
		case err != nil:
			failures = append(failures, err)
		case first.record == nil:
			first.rendering = out
			first.variant = trial.variant
		default:
			first.unknown.Add(first.record.All(), out.record.All())
			first.unknownCRDs = append(first.unknownCRDs, object.OfKind(out.record.All(), object.CRD)...)
			compared = true
		}
		if errors.Is(err, render.ErrLimit) {
			// The placeholder may be to blame, and each of the others might take as long.
			first.notChecked = append(first.notChecked, fmt.Sprintf("a render with placeholders for the unknown inputs: %v", err))
			compared = false
			break
		}
	}
	switch {
	case first.record == nil && failsAnyway(ctx, r, failures):
		return first, failures[0]
	case first.record == nil:
		first.notChecked = append(first.notChecked, "the whole chart: it doesn't render with placeholders for its unknown inputs")
	case !compared || r.in.Values.UnknownLayer:
		first.unknown[diff.Everything] = []string{""}
		first.notChecked = append(first.notChecked, "all objects, since any of them may depend on the unknown inputs")
	default:
		what := "the fields that depend on unknown inputs: " + log.Some(r.in.unknownPaths(), 5)
		if !r.in.Chart.Literal {
			what = "values.schema.json, and " + what
		}
		first.notChecked = append(first.notChecked, what)
	}
	return first, nil
}

// failsAnyway reports whether a chart that fails with each placeholder will fail with the real inputs too.
func failsAnyway(ctx context.Context, r renderer, failures []error) bool {
	first := failures[0]
	if errors.Is(first, render.ErrKubeVersion) || engine.Failed(first, engine.Syntax) {
		return true
	}
	differ := slices.ContainsFunc(failures, func(err error) bool { return err.Error() != first.Error() })
	if differ || r.in.Values.UnknownLayer {
		return false
	}
	return dependsOnAPIs(ctx, r, first)
}

func (in Input) unknownPaths() []string {
	// An error here would have failed every render.
	with, _ := in.Values.merged(variant{placeholder: placeholders[0]})
	without, _ := in.Values.Merged()
	paths := values.Changed(without, with)
	for _, patch := range in.Values.Patches {
		if (Values{Patches: []kustomize.Patch{patch}}).HasUnknowns() {
			paths = append(paths, patch.Name)
		}
	}
	if in.UnknownName {
		paths = append(paths, "the release's name or namespace")
	}
	return paths
}

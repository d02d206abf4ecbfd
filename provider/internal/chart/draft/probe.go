package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// renderWithStandIns renders with each stand-in for the unknown inputs. It fails only for a reason that none of them causes.
func (d *Draft) renderWithStandIns(ctx context.Context) error {
	var failures []error
	compared := false
	for i, standIn := range standIns {
		as := variant{standIn: standIn}
		var rename func(*render.Chart, *render.Options)
		if d.Input.UnknownName && i > 0 {
			rename = func(_ *render.Chart, options *render.Options) {
				options.Release = object.Release{Name: fmt.Sprint("name", i), Namespace: fmt.Sprint("namespace", i)}
			}
		}
		record, err := d.render(ctx, as, rename)
		switch {
		case err != nil:
			failures = append(failures, err)
		case d.Record == nil:
			d.Record, d.variant = record, as
		default:
			d.Unknown.Add(d.Record.All(), record.All())
			d.maybe = append(d.maybe, object.OfKind(record.All(), object.CRD)...)
			compared = true
		}
		if errors.Is(err, render.ErrLimit) {
			// The stand-in may be to blame, and each of the others might take as long.
			d.notChecked("a render with stand-ins for the unknown inputs: %v", err)
			compared = false
			break
		}
	}
	if d.Record == nil {
		first := failures[0]
		alike := !slices.ContainsFunc(failures, func(err error) bool { return err.Error() != first.Error() })
		if errors.Is(first, render.ErrKubeVersion) || engine.Failed(first, engine.Syntax) ||
			alike && !d.Input.Values.UnknownLayer && d.dependsOnAPIs(ctx, first) {
			return first
		}
		d.notChecked("the whole chart: it doesn't render with stand-ins for its unknown inputs")
		return nil
	}
	if !compared || d.Input.Values.UnknownLayer {
		d.Unknown[diff.Everything] = []string{""}
		d.notChecked("all objects, since any of them may depend on the unknown inputs")
		return nil
	}
	what := "the fields that depend on unknown inputs"
	if !d.Input.Chart.Literal {
		what = "values.schema.json, and " + what
	}
	d.notChecked("%s: %s", what, log.Some(d.unknownInputs(), 5))
	return nil
}

func (d *Draft) unknownInputs() []string {
	// An error here would have failed every render.
	with, _ := d.Input.Values.merged(variant{standIn: standIns[0]})
	without, _ := d.Input.Values.Merged()
	paths := values.Changed(without, with)
	for _, patch := range d.Input.Values.Patches {
		if (Values{Patches: []kustomize.Patch{patch}}).HasUnknowns() {
			paths = append(paths, patch.Name)
		}
	}
	if d.Input.UnknownName {
		paths = append(paths, "the release's name or namespace")
	}
	return paths
}

// probe is a second render. guessed says that it had a lookup which no cluster answered.
type probe struct {
	record  *storage.Record
	guessed bool
	err     error
}

// probeLater renders the same inputs at another time. It has lookups of its own, and so may run beside the checks.
func (d *Draft) probeLater(ctx context.Context, onlyNotes bool) (p probe) {
	lookups := d.at.Model.Lookups(ctx, d.at.Preview)
	p.record, p.err = d.render(ctx, d.variant, func(chart *render.Chart, options *render.Options) {
		if options.Lookups = lookups; onlyNotes {
			chart.OnlyNotes()
			options.Patches = nil
			options.PostRenderer = nil
		}
		chart.ShiftClock()
	})
	p.guessed = len(lookups.Unanswered()) > 0
	return p
}

func (d *Draft) renderLater(ctx context.Context) (*storage.Record, error) {
	if d.later == nil {
		d.later = sync.OnceValue(func() probe { return d.probeLater(ctx, false) })
	}
	return d.later().record, d.later().err
}

// Generated returns the fields that differ on every render.
func (d *Draft) Generated(ctx context.Context) diff.Fields {
	if d.generated == nil {
		d.generated = diff.Fields{}
		if again, err := d.renderLater(ctx); err == nil {
			d.generated.Add(d.Record.All(), again.All())
		}
	}
	return d.generated
}

// Varying is Generated, but has the single fields of an object with a generated name, where it can tell them.
func (d *Draft) Varying(ctx context.Context) diff.Fields {
	fields, all := diff.Fields{}, d.Record.All()
	again, err := d.renderLater(ctx)
	if err != nil || len(again.All()) != len(all) {
		return d.Generated(ctx)
	}
	for i, other := range again.All() {
		for _, changed := range diff.Compare(all[i], other) {
			fields[all[i].Key().ID()] = append(fields[all[i].Key().ID()], changed.Path)
		}
	}
	return fields
}

// HasUnknownLookups reports templates that look something up in a cluster which is not yet, or not known to be, as at their turn.
func (d *Draft) HasUnknownLookups() bool {
	return len(d.lookups.Unanswered()) > 0 || d.lookups.Asked && d.Options.Model.HasPending()
}

// Matches reports whether a stored revision differs from the draft in generated fields at most.
func (d *Draft) Matches(ctx context.Context, stored *storage.Record) bool {
	return diff.Same(stored.All(), d.Record.All(), nil) || diff.Same(stored.All(), d.Record.All(), d.Generated(ctx))
}

// SteadyNotes reports whether `up` will render the same notes as this preview did.
func (d *Draft) SteadyNotes(ctx context.Context) bool {
	if d.HasUnknowns() {
		return false
	}
	if d.Record.Notes() == "" {
		return true
	}
	isSteady := func(again probe) bool {
		return again.err == nil && !again.guessed && again.record.Notes() == d.Record.Notes()
	}
	// The notes alone may do without a lookup that the objects need, but may also read what another template has set.
	return isSteady(d.probeLater(ctx, true)) || isSteady(d.probeLater(ctx, false))
}

package draft

import (
	"context"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// laterProbe is a render of the same inputs at another time. It is made when it is first asked for, and never for a Steady draft.
type laterProbe struct {
	once sync.Once
	shifted
	// generated holds the fields in which it differs from the draft.
	generated diff.Fields
}

// shifted is a render with a shifted clock. It has no record if it failed.
type shifted struct {
	record *storage.Record
	// hasUnknownLookups says that it had a lookup which no cluster answered.
	hasUnknownLookups bool
}

func renderShifted(ctx context.Context, r renderer, onlyNotes bool) shifted {
	r.lookups = r.options.Model.Lookups(ctx, r.options.Preview)
	record, _ := r.probe(ctx, func(chart *render.Chart, options *render.Options) {
		if onlyNotes {
			chart.OnlyNotes()
			options.Patches = nil
			options.PostRenderer = nil
		}
		chart.ShiftClock()
	})
	return shifted{record, len(r.lookups.Unanswered()) > 0}
}

func (p *laterProbe) of(ctx context.Context, d *Draft) *laterProbe {
	p.once.Do(func() {
		if !d.Steady {
			p.shifted = renderShifted(ctx, d.renderer, false)
		}
		p.generated = diff.Fields{}
		if p.record != nil {
			p.generated.Add(d.Record.All(), p.record.All())
		}
	})
	return p
}

// Generated returns the fields that differ on every render.
func (d *Draft) Generated(ctx context.Context) diff.Fields { return d.later.of(ctx, d).generated }

// Varying is Generated, but has the single fields of an object with a generated name, where it can tell them.
func (d *Draft) Varying(ctx context.Context) diff.Fields {
	all := d.Record.All()
	later := d.later.of(ctx, d)
	if later.record == nil || len(later.record.All()) != len(all) {
		return later.generated
	}
	fields := diff.Fields{}
	for i, other := range later.record.All() {
		for _, changed := range diff.Compare(all[i], other) {
			fields[all[i].Key().ID()] = append(fields[all[i].Key().ID()], changed.Path)
		}
	}
	return fields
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
	notes := d.Record.Helm.Info.Notes
	isCertain := d.Steady && len(d.UnknownLookups) == 0
	if notes == "" || isCertain {
		return true
	}
	// The notes alone may do without a lookup that the objects need, but may also read what another template has set.
	return renderShifted(ctx, d.renderer, true).hasNotes(notes) || d.later.of(ctx, d).hasNotes(notes)
}

func (s shifted) hasNotes(notes string) bool {
	isCertain := s.record != nil && !s.hasUnknownLookups
	return isCertain && s.record.Helm.Info.Notes == notes
}

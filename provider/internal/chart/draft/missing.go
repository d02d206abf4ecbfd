package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// MissingAPIs is a failure that a missing dependency would explain.
type MissingAPIs struct {
	Failure error
	// APIs names what the chart asked for: "group/version", "group/version/Kind", or a CRD that it looked up.
	APIs []string
	// Bringers says which Charts of the program have them.
	Bringers []string
}

func (m *MissingAPIs) Error() string {
	lines := []string{m.Failure.Error()}
	if len(m.APIs) > 0 {
		lines = append(lines, fmt.Sprintf("The chart asks for %s, which the cluster won't have at its turn.", log.Some(m.APIs, 8)))
	}
	return strings.Join(append(append(lines, m.Bringers...), "If another resource brings these CRDs, add it to this Chart's dependsOn. "+
		"If they come from outside the stack, or an operator registers them, list them in expectedApis."), "\n")
}

// failureWith renders with more APIs, and returns the text of the failure, or nothing.
func (d *Draft) failureWith(ctx context.Context, apis []string) string {
	if _, err := d.render(ctx, d.variant, func(_ *render.Chart, options *render.Options) {
		options.APIVersions = append(options.APIVersions, apis...)
	}); err != nil {
		return err.Error()
	}
	return ""
}

// unserved returns the APIs that the templates name and the model lacks.
func (d *Draft) unserved() []string {
	chart, err := d.prepare(d.variant)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(chart.MentionedAPIs(), d.at.Model.APIs.Serves)
}

// dependsOnAPIs reports whether a failure goes away, or changes, once every API that the templates name is served,
// or else every API at all, since a template may put a name together.
func (d *Draft) dependsOnAPIs(ctx context.Context, failure error) bool {
	if !engine.Failed(failure, engine.Refusal) {
		return false
	}
	if d.failureWith(ctx, d.unserved()) != failure.Error() {
		return true
	}
	_, err := d.render(ctx, d.variant, func(_ *render.Chart, options *render.Options) { options.EveryAPI = true })
	return err == nil
}

// askedAPIs narrows the APIs that the templates name to those that make the difference: by whole groups, and then one by one.
func (d *Draft) askedAPIs(ctx context.Context, failure error) []string {
	asked := d.unserved()
	best := d.failureWith(ctx, asked)
	if best == failure.Error() {
		return nil
	}
	for _, unit := range []func(string) string{func(name string) string { return kube.ParseAPI(name).Group }, strings.Clone} {
		tried := map[string]bool{}
		for _, name := range asked {
			if tried[unit(name)] {
				continue
			}
			tried[unit(name)] = true
			fewer := slices.DeleteFunc(slices.Clone(asked), func(other string) bool { return unit(other) == unit(name) })
			if len(fewer) > 0 && d.failureWith(ctx, fewer) == best {
				asked = fewer
			}
		}
	}
	return asked
}

// Mentions reports whether any of the chart's files has one of the API groups. It only spares renders that could show nothing.
func (in Input) Mentions(groups []string) bool { return slices.ContainsFunc(groups, in.Chart.Mentions) }

// Probe renders a chart once in a model, and checks nothing. The draft has no Record if that fails.
func Probe(ctx context.Context, in Input, at Options, m *model.Model) *Draft {
	d, _ := ProbeUnless(ctx, in, at, m, "")
	return d
}

// ProbeUnless is Probe, but stops early if the templates write what an earlier draft's Output sums up.
func ProbeUnless(ctx context.Context, in Input, at Options, m *model.Model, output string) (d *Draft, same bool) {
	at.Model = m
	d = &Draft{Input: in, at: at, variant: variant{standIn: absent{}}}
	if in.Values.HasUnknowns() {
		d.variant.standIn = standIns[0]
	}
	err := d.planFolder(ctx)
	if err == nil {
		d.lookups = d.at.Model.Lookups(ctx, true)
		d.Record, err = d.render(ctx, d.variant, func(_ *render.Chart, options *render.Options) {
			options.SkipSchema = in.Values.HasUnknowns() || output != ""
			options.Unless = output
		})
	}
	return d, errors.Is(err, render.ErrSame)
}

// Differs reports whether two probes differ in more than generated fields, or only one of them renders.
func (d *Draft) Differs(ctx context.Context, other *Draft) bool {
	differs := (d.Record == nil) != (other.Record == nil) || d.Record != nil && !d.Matches(ctx, other.Record)
	return differs && ctx.Err() == nil
}

package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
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
func failureWith(ctx context.Context, r renderer, apis []string) string {
	if _, err := r.probe(ctx, func(_ *render.Chart, options *render.Options) {
		options.APIVersions = append(options.APIVersions, apis...)
	}); err != nil {
		return err.Error()
	}
	return ""
}

// unserved returns the APIs that the templates name and the model lacks.
func unserved(r renderer) []string {
	chart, err := r.in.prepare(r.variant)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(chart.MentionedAPIs(), r.options.Model.APIs.Serves)
}

// dependsOnAPIs reports whether a failure goes away, or changes, once every API that the templates name is served,
// or else every API at all, since a template may put a name together.
func dependsOnAPIs(ctx context.Context, r renderer, failure error) bool {
	if !engine.Failed(failure, engine.Refusal) {
		return false
	}
	if failureWith(ctx, r, unserved(r)) != failure.Error() {
		return true
	}
	_, err := r.probe(ctx, func(_ *render.Chart, options *render.Options) { options.EveryAPI = true })
	return err == nil
}

// askedAPIs narrows the APIs that the templates name to those that make the difference: by whole groups, and then one by one.
func askedAPIs(ctx context.Context, r renderer, failure error) []string {
	asked := unserved(r)
	best := failureWith(ctx, r, asked)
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
			if len(fewer) > 0 && failureWith(ctx, r, fewer) == best {
				asked = fewer
			}
		}
	}
	return asked
}

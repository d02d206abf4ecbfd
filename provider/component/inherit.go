package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
)

// dependenciesOf returns all that a Chart comes after: what it names itself, and what its ancestors do.
func (h *provider) dependenciesOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest) ([]string, error) {
	own := slices.Clone(request.GetDependencies())
	for _, input := range request.GetInputDependencies() {
		own = append(own, input.GetUrns()...)
	}
	ancestors := h.run.Lineage(string(asParent(request.GetParent())))
	if !h.config.WatchComponents {
		ancestors = nil
	}
	own, err := h.withChartsInside(ctx, m, own, ancestors)
	for i := 0; err == nil && i < len(ancestors); i++ {
		ancestors[i].DependsOn, err = h.withChartsInside(ctx, m, ancestors[i].DependsOn, ancestors)
	}
	all := append(own, inherited(ancestors)...)
	slices.Sort(all)
	return slices.Compact(all), err
}

// inherited returns what a Chart's ancestors come after. Whether the watcher saw an ancestor that comes after no Chart is
// down to chance, so those outside the first that does are left out: a preview must give the same result every time.
func inherited(ancestors []journal.Relative) (urns []string) {
	for _, ancestor := range ancestors {
		after := ancestor.DependsOn
		if isChart(ancestor.ID) {
			after = append(slices.Clip(after), ancestor.ID)
		}
		if len(urns) > 0 || slices.ContainsFunc(after, isChart) {
			urns = append(urns, after...)
		}
	}
	return urns
}

// withChartsInside adds the Charts in each packaged component among urns. An SDK does that only for its own components.
func (h *provider) withChartsInside(ctx context.Context, m *monitor, urns []string, ancestors []journal.Relative) ([]string, error) {
	all := slices.Clone(urns)
	for _, urn := range urns {
		if !h.config.WatchComponents || isChart(urn) || slices.ContainsFunc(ancestors, func(a journal.Relative) bool { return a.ID == urn }) {
			continue
		}
		inside := h.run.Finished(func(lineage []journal.Relative) bool { return isInside(lineage, resource.URN(urn)) })
		if len(inside) == 0 {
			continue
		}
		answer, err := m.invoke(ctx, "getResource", "urn", urn)
		if err != nil {
			return nil, fmt.Errorf("reading the dependency %s: %w", resource.URN(urn).Name(), err)
		}
		// Nothing waits for the children of a custom resource.
		if textAt(answer, "provider") == "" {
			all = append(all, inside...)
		}
	}
	return all, nil
}

// isInside reports whether a lineage passes through a component. Of the ancestors that were registered before the watcher
// began, a URN has only the types.
func isInside(lineage []journal.Relative, component resource.URN) bool {
	outermost := resource.URN(lineage[0].ID)
	return strings.HasPrefix(string(outermost.QualifiedType()), string(component.QualifiedType())+resource.URNTypeDelimiter) ||
		slices.ContainsFunc(lineage, func(r journal.Relative) bool { return r.ID == string(component) })
}

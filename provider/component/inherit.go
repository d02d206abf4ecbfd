package component

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// dependenciesOf returns all that a Chart comes after: what it names itself, and what its ancestors do.
func dependenciesOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest) ([]string, error) {
	own := slices.Clone(request.GetDependencies())
	for _, input := range request.GetInputDependencies() {
		own = append(own, input.GetUrns()...)
	}
	ancestors := m.run.Journal.Tree().Lineage(string(urn.AsParent(request.GetParent())))
	if !m.run.Config.WatchComponents {
		ancestors = nil
	}
	own, err := withChartsInside(ctx, m, own, ancestors)
	for i := 0; err == nil && i < len(ancestors); i++ {
		ancestors[i].DependsOn, err = withChartsInside(ctx, m, ancestors[i].DependsOn, ancestors)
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
		if urn.IsChart(ancestor.ID) {
			after = append(slices.Clip(after), ancestor.ID)
		}
		if len(urns) > 0 || slices.ContainsFunc(after, urn.IsChart) {
			urns = append(urns, after...)
		}
	}
	return urns
}

// withChartsInside adds the Charts in each packaged component among urns. An SDK does that only for its own components.
func withChartsInside(ctx context.Context, m *monitor, urns []string, ancestors []journal.Relative) ([]string, error) {
	all := slices.Clone(urns)
	for _, name := range urns {
		if !m.run.Config.WatchComponents || urn.IsChart(name) || slices.ContainsFunc(ancestors, func(a journal.Relative) bool { return a.ID == name }) {
			continue
		}
		inside := m.run.Journal.Tree().Finished(func(lineage []journal.Relative) bool { return isInside(lineage, urn.URN(name)) })
		if len(inside) == 0 {
			continue
		}
		answer, err := m.invoke(ctx, "getResource", "urn", name)
		if err != nil {
			return nil, fmt.Errorf("reading the dependency %s: %w", urn.URN(name).Name(), err)
		}
		// Nothing waits for the children of a custom resource.
		if props.Text(answer, "provider") == "" {
			all = append(all, inside...)
		}
	}
	return all, nil
}

// isInside reports whether a lineage passes through a component. Of the ancestors that were registered before the watcher
// began, a URN has only the types.
func isInside(lineage []journal.Relative, component urn.URN) bool {
	outermost := urn.URN(lineage[0].ID)
	return strings.HasPrefix(string(outermost.QualifiedType()), string(component.QualifiedType())+resource.URNTypeDelimiter) ||
		slices.ContainsFunc(lineage, func(r journal.Relative) bool { return r.ID == string(component) })
}

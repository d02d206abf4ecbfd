package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/cli"
)

var cliFlags = sync.OnceValue(cli.OfParent)

// naming is how sure it is that a pattern names a component around a Release.
type naming int

const (
	unnamed naming = iota
	// byName and byType are for a component of which only the type is known. The pattern fits it if it has the right name,
	// and the second also spells out its type.
	byName
	byType
	certainly
)

// namedAround returns the component around a Release, its Chart included, that one of the patterns is surest to name. The engine
// applies a pattern to that component alone, where nothing happens. known holds those of the components whose URNs are known.
func namedAround(patterns cli.Patterns, release resource.URN, known []resource.URN) (named resource.URN, how naming) {
	if chart, inside := chartOf(release); inside {
		known = append(slices.Clip(known), chart)
	}
	types := strings.Split(string(release.QualifiedType()), resource.URNTypeDelimiter)
	for depth := len(types) - 1; depth > 0; depth-- {
		kind := tokens.Type(strings.Join(types[:depth], resource.URNTypeDelimiter))
		i := slices.IndexFunc(known, func(urn resource.URN) bool { return urn.QualifiedType() == kind })
		for _, pattern := range patterns {
			of := func(kind tokens.Type) resource.URN {
				return resource.NewURN(release.Stack(), release.Project(), "", kind, pattern[strings.LastIndex(pattern, ":")+1:])
			}
			one, urn, sure := cli.Patterns{pattern}, of(kind), byType
			if i >= 0 {
				urn, sure = known[i], certainly
			} else if one.Match(string(of("any:other:Type"))) {
				sure = byName
			}
			// Such a pattern is for that Chart, and not for those that have it as their parent.
			isForChart := isComponent(urn.Type()) && patterns.Match(string(releaseOf(urn)))
			if sure > how && one.Match(string(urn)) && !isForChart {
				named, how = urn, sure
			}
		}
	}
	return named, how
}

// lineage returns a component and those around it, as far as the run has seen them.
func (h *provider) lineage(parent string) (urns []resource.URN) {
	for _, relative := range h.run.Lineage(parent) {
		urns = append(urns, resource.URN(relative.ID))
	}
	return urns
}

// excludedBy returns the Chart or other component by which the user has excluded a Release that the engine asks about.
func (h *provider) excludedBy(release resource.URN, parent string) (resource.URN, naming) {
	if flags := cliFlags(); len(flags.Excludes) > 0 && !flags.ExcludeDependents {
		return namedAround(flags.Excludes, release, h.lineage(parent))
	}
	return "", unnamed
}

// refuseIfExcluded is for a call that changes a Release.
func (r *resourceCall) refuseIfExcluded() error {
	named, how := r.h.excludedBy(r.urn, textAt(r.in.raw, parentInput))
	switch {
	case how == unnamed:
		return nil
	case how != certainly:
		return fmt.Errorf("--exclude may name a component around %s, which Pulumi would change all the same. Nothing was done to it: "+
			"add --exclude-dependents, or name only Charts and their types, as in --exclude '%s'", r.urn.Name(), patternFor(r.urn))
	case releaseOf(named) == r.urn:
		return fmt.Errorf("--exclude names %s but not the Release inside it, which Pulumi would change. Nothing was done to it: add --exclude '%s'",
			named.Name(), r.urn)
	}
	return fmt.Errorf("--exclude names the component %s, but Pulumi would change the Charts inside it. Nothing was done to %s: "+
		"add --exclude-dependents, or name its Charts in the component's place, as in --exclude '%s'", named.Name(), r.urn.Name(), patternFor(r.urn))
}

// patternFor matches a Release, and its Chart if it has one.
func patternFor(release resource.URN) string {
	if chart, inside := chartOf(release); inside {
		return string(resource.NewURN(chart.Stack(), chart.Project(), "", chart.QualifiedType()+"**", chart.Name()))
	}
	return string(release)
}

// refuseIfMissed is for a Chart that --target asks for, and whose Release the engine would pass over.
func (h *provider) refuseIfMissed(ctx context.Context, m *monitor, release resource.URN, parent string) error {
	flags := cliFlags()
	if len(flags.Targets) == 0 || flags.TargetDependents || flags.Targets.Match(string(release)) {
		return nil
	}
	named, how := namedAround(flags.Targets, release, h.lineage(parent))
	switch {
	case how < byType:
		return nil
	case releaseOf(named) == release:
		return fmt.Errorf("--target names %s but not the Release inside it, which Pulumi would pass over: add --target '%s'", named.Name(), release)
	}
	missed := fmt.Errorf("--target names the component %s, but Pulumi passes over the Charts inside it: add --target-dependents, or --target '%s'",
		named.Name(), patternFor(release))
	if len(flags.Targets) == 1 || m.stack(ctx).has(named) || h.host == nil {
		return missed
	}
	// The engine creates nothing in a new component unless that is a target too, so it may be named for the sake of another.
	_, err := h.host.Log(ctx, &rpc.LogRequest{Severity: rpc.LogSeverity_WARNING, Message: missed.Error()})
	return err
}

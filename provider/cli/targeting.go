package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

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
func namedAround(patterns Patterns, release urn.URN, known []urn.URN) (named urn.URN, how naming) {
	if chart, inside := urn.ChartOf(release); inside {
		known = append(slices.Clip(known), chart)
	}
	types := strings.Split(string(release.QualifiedType()), resource.URNTypeDelimiter)
	for depth := len(types) - 1; depth > 0; depth-- {
		kind := tokens.Type(strings.Join(types[:depth], resource.URNTypeDelimiter))
		i := slices.IndexFunc(known, func(name urn.URN) bool { return name.QualifiedType() == kind })
		for _, pattern := range patterns {
			of := func(kind tokens.Type) urn.URN {
				return resource.NewURN(release.Stack(), release.Project(), "", kind, pattern[strings.LastIndex(pattern, ":")+1:])
			}
			one, name, sure := Patterns{pattern}, of(kind), byType
			if i >= 0 {
				name, sure = known[i], certainly
			} else if one.Match(string(of("any:other:Type"))) {
				sure = byName
			}
			// Such a pattern is for that Chart, and not for those that have it as their parent.
			isForChart := urn.IsComponent(name.Type()) && patterns.Match(string(urn.ReleaseOf(name)))
			if sure > how && one.Match(string(name)) && !isForChart {
				named, how = name, sure
			}
		}
	}
	return named, how
}

// patternFor matches a Release, and its Chart if it has one.
func patternFor(release urn.URN) string {
	if chart, inside := urn.ChartOf(release); inside {
		return string(resource.NewURN(chart.Stack(), chart.Project(), "", chart.QualifiedType()+"**", chart.Name()))
	}
	return string(release)
}

// excludedBy returns the Chart or other component by which the user has excluded a Release that the engine asks about.
func (f Flags) excludedBy(release urn.URN, around []urn.URN) (urn.URN, naming) {
	if f.ExcludeDependents {
		return "", unnamed
	}
	return namedAround(f.Excludes, release, around)
}

// IsExcluded reports a Release inside a component that --exclude names. around holds those whose URNs are known.
func (f Flags) IsExcluded(release urn.URN, around []urn.URN) bool {
	_, how := f.excludedBy(release, around)
	return how == certainly
}

// RefuseIfExcluded is for a call that changes a Release.
func (f Flags) RefuseIfExcluded(release urn.URN, around []urn.URN) error {
	named, how := f.excludedBy(release, around)
	switch {
	case how == unnamed:
		return nil
	case how != certainly:
		return fmt.Errorf("--exclude may name a component around %s, which Pulumi would change all the same. Nothing was done to it: "+
			"add --exclude-dependents, or name only Charts and their types, as in --exclude '%s'", release.Name(), patternFor(release))
	case urn.ReleaseOf(named) == release:
		return fmt.Errorf("--exclude names %s but not the Release inside it, which Pulumi would change. Nothing was done to it: add --exclude '%s'",
			named.Name(), release)
	}
	return fmt.Errorf("--exclude names the component %s, but Pulumi would change the Charts inside it. Nothing was done to %s: "+
		"add --exclude-dependents, or name its Charts in the component's place, as in --exclude '%s'", named.Name(), release.Name(), patternFor(release))
}

// Missed is an error for a Chart that --target asks for, and whose Release the engine would pass over. If it is a
// component around the Chart that is named, that is returned too.
func (f Flags) Missed(release urn.URN, around []urn.URN) (component urn.URN, _ error) {
	if f.TargetDependents || f.Targets.Match(string(release)) {
		return "", nil
	}
	named, how := namedAround(f.Targets, release, around)
	switch {
	case how < byType:
		return "", nil
	case urn.ReleaseOf(named) == release:
		return "", fmt.Errorf("--target names %s but not the Release inside it, which Pulumi would pass over: add --target '%s'", named.Name(), release)
	}
	return named, fmt.Errorf("--target names the component %s, but Pulumi passes over the Charts inside it: add --target-dependents, or --target '%s'",
		named.Name(), patternFor(release))
}

// Spares reports a Release that --target or --exclude keeps the engine from deleting.
func (f Flags) Spares(release urn.URN) bool {
	if len(f.Targets) > 0 {
		return !f.Targets.Match(string(release)) && !f.TargetDependents
	}
	return f.Excludes.Match(string(release))
}

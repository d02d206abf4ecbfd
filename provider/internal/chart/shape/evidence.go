package shape

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

// evidence is all that a chart tells of one value.
type evidence struct {
	rule rule
	// byDefault is what the value is if the user gives none. defaults also has others that show its type, such as a list's items.
	byDefault any
	defaults  []any
	nodes     []*reads.Node
	// outlines holds its place in each values.yaml that has it, the outermost chart's first.
	outlines []*outline
	// chart is set if the value is all the values of a chart or sub-chart.
	chart *outlined
	// isPassed says that it is inside a value which templates pass on whole.
	isPassed bool
}

// withChart adds what a chart says of its own values to what its parent does.
func (e evidence) withChart(chart *outlined) evidence {
	e.chart = chart
	e.rule = both(e.rule, parseSchema(chart.Schema))
	e.outlines = append(e.outlines, chart.outline)
	for _, name := range sets.List(e.defaultNames()) {
		if inner := e.plainKey(name); usageOf(inner.nodes).holdsDefaults {
			e = e.withDefaultsFrom(inner)
		}
	}
	return e
}

// withDefaultsFrom copies up the keys of a map that templates lay under a chart's values, since users set them there.
func (e evidence) withDefaultsFrom(inner evidence) evidence {
	own, _ := e.byDefault.(map[string]any)
	lifted, _ := inner.byDefault.(map[string]any)
	if merged, err := values.Merge(lifted, own); err == nil {
		e.byDefault = merged
		e.defaults = []any{merged}
		e.outlines = append(e.outlines, inner.outlines...)
	}
	return e
}

func (e evidence) usage() usage {
	u := usageOf(e.nodes)
	if e.isPassed {
		u.isWhole = true
		u.taken = anything
	}
	return u
}

func (e evidence) kinds(u usage) kinds {
	allowed := e.rule.allowed()
	switch {
	case e.chart != nil:
		return mappings
	case allowed != anything:
		return allowed
	case len(e.rule.keys) > 0 || e.rule.rest != nil:
		return mappings | guess(e.defaults, u)
	case e.rule.item != nil:
		return lists | guess(e.defaults, u)
	}
	return cmp.Or(guess(e.defaults, u), guessFromUse(u))
}

// names returns a map's known keys, sorted.
func (e evidence) names(u usage) []string {
	names := sets.KeySet(e.rule.keys)
	if !e.rule.isClosed {
		names = names.Union(u.names).Union(e.defaultNames())
	}
	return sets.List(names)
}

func (e evidence) defaultNames() sets.Set[string] {
	names := sets.New[string]()
	for _, value := range e.defaults {
		fields, _ := value.(map[string]any)
		names.Insert(sortedKeys(fields)...)
	}
	return names
}

// isFreeForm reports whether a map takes keys of the user's choice.
func (e evidence) isFreeForm(u usage) bool {
	switch {
	case e.chart != nil:
		return false
	case e.rule.rest != nil, u.holdsDefaults:
		return true
	case e.rule.isClosed:
		return false
	}
	return (u.isWhole || u.isRanged) && !e.isSection(u) || e.holdsLabels(u)
}

// holdsLabels reports a map with keys such as those of labels or files, none of which a template names. The analysis
// may have lost track of it, but such keys are of the user's choice.
func (e evidence) holdsLabels(u usage) bool {
	isQualified := func(name string) bool { return strings.ContainsAny(name, "./") }
	return len(u.names) == 0 && slices.ContainsFunc(e.defaultNames().UnsortedList(), isQualified)
}

// leastSection is the number of keys from which a map may be a section.
const leastSection = 8

// isSection reports a large map most of whose keys templates read by name. If it is also passed on whole, that is for
// a checksum or to a helper that can't be followed, and not because it takes any key.
func (e evidence) isSection(u usage) bool {
	declared := e.defaultNames()
	named := declared.Intersection(u.names).Len()
	return e.chart != nil || named >= leastSection && 3*named >= 2*declared.Len()
}

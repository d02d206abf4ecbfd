package shape

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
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
	chart *engine.Chart
	// isPassed says that it is inside a value which templates pass on whole.
	isPassed bool
}

// withChart adds what a chart says of its own values to what its parent does.
func (e evidence) withChart(chart *engine.Chart) evidence {
	e.chart = chart
	e.rule = both(e.rule, parseSchema(chart.Schema))
	e.outlines = append(e.outlines, outlineOf(chart))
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
	case e.rule.rest != nil:
		return true
	case e.rule.isClosed:
		return false
	}
	return (u.isWhole || u.isRanged) && !e.isSection(u)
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

// key returns the evidence for one key of a map.
func (e evidence) key(name string) evidence {
	own, _ := e.byDefault.(map[string]any)
	inner := evidence{rule: e.rule.keys[name], byDefault: own[name]}
	for _, value := range e.defaults {
		if fields, _ := value.(map[string]any); fields[name] != nil {
			inner.defaults = append(inner.defaults, fields[name])
		}
	}
	isMap := slices.ContainsFunc(inner.defaults, func(value any) bool { return kindOf(value) == mappings && !isEmpty(value) })
	for _, node := range e.nodes {
		if named := node.Keys[name]; named != nil {
			inner.nodes = append(inner.nodes, named)
		}
		if node.Each != nil && isMap {
			// A computed key may be this one, as in `index .Values $component`.
			inner.nodes = append(inner.nodes, &reads.Node{Keys: node.Each.Keys})
		}
	}
	for _, o := range e.outlines {
		if below := o.keys[name]; below != nil {
			inner.outlines = append(inner.outlines, below)
		}
	}
	if e.chart == nil {
		return inner
	}
	for _, sub := range reads.SubchartsOf(e.chart) {
		if sub.Name == name {
			return inner.withChart(sub.Chart)
		}
		if name == global {
			// Helm hands a chart's globals down, so they include those of its sub-charts.
			theirs := evidence{chart: sub.Chart, defaults: []any{sub.Chart.Values}, outlines: []*outline{outlineOf(sub.Chart)}}.key(global)
			inner.defaults = append(inner.defaults, theirs.defaults...)
			inner.outlines = append(inner.outlines, theirs.outlines...)
		}
	}
	return inner
}

const global = "global"

// item returns the evidence for a list's items.
func (e evidence) item(u usage) evidence {
	inner := e.each(e.rule.item, u)
	inner.outlines = e.outlines
	for _, value := range e.defaults {
		items, _ := value.([]any)
		inner.defaults = append(inner.defaults, items...)
	}
	return inner
}

// entry returns the evidence for the values of a free-form map. Its defaults say nothing of the keys that a user adds.
func (e evidence) entry(u usage) evidence {
	hasOwnKeys := len(e.rule.keys)+len(u.names) > 0
	if hasOwnKeys {
		return evidence{}
	}
	inner := e.each(e.rule.rest, u)
	for _, value := range e.defaults {
		fields, _ := value.(map[string]any)
		for _, name := range sortedKeys(fields) {
			if kindOf(fields[name]) != mappings {
				return evidence{rule: inner.rule, isPassed: true}
			}
			inner.defaults = append(inner.defaults, fields[name])
		}
	}
	if inner.isPassed || len(usageOf(inner.nodes).names) == 0 {
		return evidence{rule: inner.rule, isPassed: true}
	}
	return inner
}

func (e evidence) each(r *rule, u usage) evidence {
	inner := evidence{isPassed: u.isWhole}
	if r != nil {
		inner.rule = *r
	}
	for _, node := range e.nodes {
		if node.Each != nil {
			inner.nodes = append(inner.nodes, node.Each)
		}
	}
	return inner
}

package shape

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
)

// plainKey is key without what sub-charts add.
func (e evidence) plainKey(name string) evidence {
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
	return inner
}

// key returns the evidence for one key of a map.
func (e evidence) key(name string) evidence {
	inner := e.plainKey(name)
	if e.chart == nil {
		return inner
	}
	if name == global {
		inner.defaults = append(inner.defaults, map[string]any{})
	}
	for _, sub := range e.chart.subcharts {
		if sub.key == name {
			return inner.withChart(sub)
		}
		if name == global {
			// Helm hands a chart's globals down, so they include those of its sub-charts.
			theirs := evidence{chart: sub, defaults: []any{sub.Values}, outlines: []*outline{sub.outline}}.key(global)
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

// entry returns the evidence for the values of a free-form map. They have a type if the schema gives one, or if they
// are maps whose keys templates name. A default that is a scalar says nothing of the keys that a user adds.
func (e evidence) entry(u usage) evidence {
	if len(e.rule.keys)+len(u.names) > 0 {
		return evidence{}
	}
	inner := e.each(e.rule.rest, u)
	for _, value := range e.defaults {
		fields, _ := value.(map[string]any)
		for _, name := range sortedKeys(fields) {
			inner.defaults = append(inner.defaults, fields[name])
		}
	}
	areRecords := !inner.isPassed && len(usageOf(inner.nodes).names) > 0
	if !areRecords {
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

package shape

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
)

// Beyond these, maps and lists have no type, so that the SDK stays of a size that compiles.
const (
	mostShapes = 50_000
	deepestKey = 24
)

// Of returns the type of a chart's values: an Object, or a Map if the chart names no key.
//
// The schema decides where it speaks. Elsewhere a type comes from the default, and is widened by what templates do with
// the value, since a type that refuses a value which the chart takes is worse than one that lets a mistake through.
func Of(chart *engine.Chart) *Shape {
	var reader reads.Reader
	defaults := reader.Defaults(chart)
	root := evidence{byDefault: defaults, defaults: []any{defaults}, nodes: []*reads.Node{reader.WithUses(chart)}}
	return new(builder).shapeOf(root.withChart(withOutlines(chart)), 0)
}

type builder struct{ made int }

func (b *builder) shapeOf(e evidence, depth int) *Shape {
	b.made++
	u := e.usage()
	switch k := e.kinds(u); {
	case depth > deepestKey || b.made > mostShapes:
		return k.scalar()
	case k == lists:
		return &Shape{Kind: List, Item: b.shapeOf(e.item(u), depth+1)}
	case k == mappings:
		return b.mapOf(e, u, depth+1)
	default:
		return k.scalar()
	}
}

func (b *builder) mapOf(e evidence, u usage, depth int) *Shape {
	names := e.names(u)
	if len(names) == 0 || e.isFreeForm(u) {
		return &Shape{Kind: Map, Item: b.shapeOf(e.entry(u), depth)}
	}
	object := &Shape{Kind: Object, Keys: map[string]*Shape{}}
	comments := e.commentsOn(names)
	isPassed := u.isWhole && !e.isSection(u)
	for _, name := range names {
		inner := e.key(name)
		inner.isPassed = isPassed
		s := b.shapeOf(inner, depth)
		s.Doc = inner.doc(comments[name], s.Kind)
		object.Keys[name] = s
	}
	return object
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Package reads works out which values a chart may read, from its templates' parse trees. It renders nothing.
//
// It runs the templates as Helm would, but takes every branch, and has in place of each value all that the value may be.
// Where it can't follow a value, it takes all that is inside for read. So a key outside the result is read under no setting.
package reads

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Node is a value that a chart may read. One that has nothing below it and isn't Whole is only tested, as by `if`.
type Node struct {
	// Keys holds what is read of it by name.
	Keys map[string]*Node
	// Each, if set, is what is read of any of its keys or items, by `range` or with a key that is computed.
	Each *Node
	// Whole says that it is printed or passed on with all that is inside it, as by `toYaml`.
	Whole bool
	// Uses holds what is done with it. Only WithUses fills it in.
	Uses []Use
}

// Values is what a chart makes of its values.
type Values struct {
	// Root is .Values. Each sub-chart is under its name or alias, enabled or not, and what it reads of `global` is in both places.
	Root *Node
	// RunsUnknown says that an Unknown value goes through `tpl`, and so may read any other.
	RunsUnknown bool
}

// Unknown stands among the given values for one that is not known yet.
const Unknown = "{{" + hole + "}}"

// Reader analyses charts as they were loaded, with all their sub-charts. It parses no text twice. The zero value is ready to use.
type Reader struct {
	parser   parser
	defaults map[*engine.Chart]map[string]any
}

// Of analyses all of a chart. The given values, which may be nil, matter only for the texts in them that go through `tpl`.
func (r *Reader) Of(chart *engine.Chart, given map[string]any) Values {
	return r.start(chart, given, false).runAll()
}

// ReadsAll reports whether a chart may read every key of wanted, which is a part of given, and not just as a part of all
// its values. It takes the likeliest templates first, and parses no more once it has found them all.
func (r *Reader) ReadsAll(chart *engine.Chart, given, wanted map[string]any) bool {
	if len(wanted) == 0 {
		return true
	}
	a := r.start(chart, given, false)
	var sought Path
	for left := a.files; ; {
		unread := a.result.Root.Unread(wanted)
		if len(unread) == 0 || len(left) == 0 {
			return len(unread) == 0 && !a.result.Root.Whole
		}
		if !slices.Equal(sought, unread[0]) {
			sought = unread[0]
			sortByLikelihood(left, sought)
		}
		// Each look goes through all keys and templates, so a long search looks ever more seldom.
		const oneByOne = 16
		batch := min(1+(len(a.files)-len(left))/oneByOne, len(left))
		for _, f := range left[:batch] {
			a.runText(f.source, f.context)
		}
		left = left[batch:]
	}
}

// Defaults returns those of a chart and its sub-charts, with what import-values brings. It parses nothing.
func (r *Reader) Defaults(chart *engine.Chart) map[string]any {
	if r.defaults == nil {
		r.defaults = map[*engine.Chart]map[string]any{}
	}
	if _, known := r.defaults[chart]; !known {
		r.defaults[chart] = defaultsOf(chart)
	}
	return r.defaults[chart]
}

func (r *Reader) start(chart *engine.Chart, given map[string]any, notesUses bool) *analysis {
	if r.parser == nil {
		r.parser = parser{}
	}
	return newAnalysis(chart, r.parser, r.Defaults(chart), given, notesUses)
}

func (n *Node) key(name string) *Node {
	if n.Keys[name] == nil {
		if n.Keys == nil {
			n.Keys = map[string]*Node{}
		}
		n.Keys[name] = &Node{}
	}
	return n.Keys[name]
}

package reads

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Use is one thing that a template does with a value.
type Use struct {
	// By is the function that is given the value, or one of the constants below.
	By string
	// First is the function's first argument if that is a known text, as the kind in `kindIs "map"` is.
	First string
	// Field is the YAML key whose value the template is about to write, as in `replicas: {{ ... }}`, or empty.
	Field string
	// Kind is that of the object which the template is writing, if its text says.
	Kind string
}

// The uses that are no functions.
const (
	Printing        = "{{}}"
	Ranging         = "range"
	RangingWithKeys = "range-with-keys"
	// Enabling is Helm's use of a dependency's condition or tag.
	Enabling = "condition"
	// Defaulting is a merge of a map and the one that holds it, by which a chart keeps its defaults under a key.
	Defaulting = "defaults"
)

// WithUses is Of for a chart's defaults, and fills in each Node's Uses. Unlike Of, it goes on once all values count as read.
func (r *Reader) WithUses(chart *engine.Chart) *Node {
	return r.start(chart, nil, true).runAll().Root
}

// mostUses bounds the list of a value that a generic helper prints all over a chart.
const mostUses = 100

// note records a use of each place that the arguments may be.
func (a *analysis) note(by string, args ...value) {
	if !a.notesUses || len(args) == 0 {
		return
	}
	use := Use{By: by, Field: a.field, Kind: a.kind}
	if names, computed := args[0].names(); len(args) > 1 && len(names) == 1 && !computed {
		use.First = names[0]
	}
	for _, o := range union(args...).sources() {
		if o.isPlace() && len(o.place.node.Uses) < mostUses && !slices.Contains(o.place.node.Uses, use) {
			o.place.node.Uses = append(o.place.node.Uses, use)
		}
	}
}

// noteMerge records a merge into a place of the map that holds it.
func (a *analysis) noteMerge(target, from value) {
	if !a.notesUses {
		return
	}
	for _, outer := range from.objects {
		for _, inner := range target.objects {
			if outer.isPlace() && slices.Contains(slices.Collect(maps.Values(outer.place.named)), inner) {
				a.note(Defaulting, only(inner))
			}
		}
	}
}

var (
	openField = regexp.MustCompile(`^[\s-]*(\w+):$`)
	kindLine  = regexp.MustCompile(`\nkind: *(\w*)`)
)

// noteText keeps track of the object that a template writes, and of the key that its text has left without a value.
func (a *analysis) noteText(raw []byte) {
	if !a.notesUses {
		return
	}
	if matches := kindLine.FindAllSubmatch(raw, -1); matches != nil {
		a.kind = string(matches[len(matches)-1][1])
	}
	if raw = bytes.TrimSpace(raw); len(raw) > 0 {
		a.field = ""
		if match := openField.FindSubmatch(raw[bytes.LastIndexByte(raw, '\n')+1:]); match != nil {
			a.field = string(match[1])
		}
	}
}

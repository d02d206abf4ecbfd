package reads

import (
	"maps"
	"slices"
)

// place is a path in the chart's values. To reach one is to read it, and adds its Node to the result.
type place struct {
	node *Node
	// data holds what the defaults and the given values have there.
	data  []any
	named map[string]*object
	each  *object
	// isValues marks the .Values of a chart, which unlike the maps inside it has methods.
	isValues bool

	found    []string
	searched bool
}

func newPlace(node *Node, data []any) *object {
	return &object{place: &place{node: node, data: data}, shared: true}
}

func (p *place) child(key string) *object {
	if p.named[key] == nil {
		var data []any
		for _, layer := range p.data {
			if fields, _ := layer.(map[string]any); fields[key] != nil {
				data = append(data, fields[key])
			} else if layer == Unknown {
				data = append(data, Unknown)
			}
		}
		if p.named == nil {
			p.named = map[string]*object{}
		}
		p.named[key] = newPlace(p.node.key(key), data)
	}
	return p.named[key]
}

func (p *place) field(key string) value {
	found := only(p.child(key))
	if p.each != nil && p.each.wasChanged() {
		found.objects = append(found.objects, p.each)
	}
	return found
}

func (p *place) items() value {
	if p.each == nil {
		var data []any
		for _, layer := range p.data {
			if layer == Unknown {
				data = append(data, Unknown)
			}
			data = append(data, parts(layer)...)
		}
		p.node.Each = &Node{}
		p.each = newPlace(p.node.Each, data)
	}
	found := only(p.each)
	for _, key := range slices.Sorted(maps.Keys(p.named)) {
		if p.named[key].wasChanged() {
			found.objects = append(found.objects, p.named[key])
		}
	}
	return found
}

// changedBelow returns the places inside this one into which something else was put.
func (p *place) changedBelow() (changed []*object) {
	visit := func(o *object) {
		if o.wasChanged() {
			changed = append(changed, o)
		} else {
			changed = append(changed, o.place.changedBelow()...)
		}
	}
	for _, o := range p.named {
		visit(o)
	}
	if p.each != nil {
		visit(p.each)
	}
	return changed
}

// scripts returns the keys and texts, at any depth, that are templates.
func (p *place) scripts() []string {
	if !p.searched {
		p.searched = true
		p.found = slices.Compact(slices.Sorted(slices.Values(appendScripts(nil, p.data))))
	}
	return p.found
}

func appendScripts(scripts []string, data any) []string {
	switch v := data.(type) {
	case string:
		if isScript(v) {
			return append(scripts, v)
		}
	case []any:
		for _, item := range v {
			scripts = appendScripts(scripts, item)
		}
	case map[string]any:
		for key, item := range v {
			scripts = appendScripts(appendScripts(scripts, key), item)
		}
	}
	return scripts
}

// parts returns the values of a map or the items of a list.
func parts(data any) []any {
	if fields, isMap := data.(map[string]any); isMap {
		return slices.Collect(maps.Values(fields))
	}
	items, _ := data.([]any)
	return items
}

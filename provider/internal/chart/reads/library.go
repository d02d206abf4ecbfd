package reads

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"text/template/parse"
)

// body names the tree of what a text has outside its `define`s.
const body = "\x00"

// parser holds the trees of each text that it has parsed, by their names. They are nil if it doesn't parse.
type parser map[string]map[string]*parse.Tree

func (p parser) parse(source []byte) map[string]*parse.Tree {
	trees, known := p[string(source)]
	if !known {
		trees = map[string]*parse.Tree{}
		text := string(source)
		tree := parse.New(body)
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(text, "", "", trees); err != nil {
			trees = nil
		}
		p[text] = trees
	}
	return trees
}

// library finds named templates, and parses a file only when one of its templates is called.
//
// A name keeps all its definitions, since the one that wins depends on which sub-charts are enabled.
type library struct {
	parser  parser
	sources map[string][]definition
	found   map[string][]*parse.Tree
}

// definition is the tree of some name in a text.
type definition struct {
	source []byte
	tree   string
}

var definedName = regexp.MustCompile("^\\s*[\"`]([^\"`]*)")

// add notes the templates that a text seems to define. One that it only mentions has no tree, and is never found.
func (l *library) add(source []byte) {
	for _, keyword := range []string{"define", "block"} {
		for _, rest := range bytes.Split(source, []byte(keyword))[1:] {
			if match := definedName.FindSubmatch(rest); match != nil {
				l.define(string(match[1]), definition{source, string(match[1])})
			}
		}
	}
}

func (l *library) define(name string, d definition) {
	l.sources[name] = append(l.sources[name], d)
	delete(l.found, name)
}

// lookup returns the templates that a name with holes may stand for.
func (l *library) lookup(pattern string) (trees []*parse.Tree) {
	if !hasHole(pattern) {
		return l.named(pattern)
	}
	for _, name := range slices.Sorted(maps.Keys(l.sources)) {
		if matches(pattern, name) {
			trees = append(trees, l.named(name)...)
		}
	}
	return trees
}

func (l *library) named(name string) []*parse.Tree {
	trees, known := l.found[name]
	if !known {
		for _, d := range l.sources[name] {
			if tree := l.parser.parse(d.source)[d.tree]; tree != nil {
				trees = including(trees, []*parse.Tree{tree})
			}
		}
		l.found[name] = trees
	}
	return trees
}

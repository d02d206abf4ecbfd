package shape

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// outline is a key of values.yaml, with its comments.
type outline struct {
	keys map[string]*outline
	// above holds the comments and empty lines between it and the value before it, without their indentation.
	above []string
	// beside is the comment on its own line, and param the text of a `@param` line that names it.
	beside, param string
}

// outlined is a chart with the outline of its values.yaml.
type outlined struct {
	*engine.Chart
	outline *outline
	// key is where its values are among its parent's.
	key       string
	subcharts []*outlined
}

func withOutlines(chart *engine.Chart) *outlined {
	parent := &outlined{Chart: chart, outline: outlineOf(chart)}
	for _, sub := range reads.SubchartsOf(chart) {
		child := withOutlines(sub.Chart)
		child.key = sub.Name
		parent.subcharts = append(parent.subcharts, child)
	}
	return parent
}

// YAML counts these as line ends too.
var lineEnds = strings.NewReplacer("\r", "\n", "\u0085", " ", "\u2028", " ", "\u2029", " ")

// outlineOf takes only the places of keys from the parser, which gives a comment to a neighbour as often as to its key.
func outlineOf(chart *engine.Chart) *outline {
	root := &outline{keys: map[string]*outline{}}
	at := slices.IndexFunc(chart.Raw, func(file *engine.File) bool { return file.Name == "values.yaml" })
	if at < 0 {
		return root
	}
	data, err := textfile.Decode(chart.Raw[at].Data)
	text := lineEnds.Replace(string(data))
	var document yaml.Node
	if err != nil || yaml.Unmarshal([]byte(text), &document) != nil {
		return root
	}
	o := outliner{lines: strings.Split(text, "\n"), known: map[*yaml.Node]map[string]*outline{}}
	root.keys = o.keysOf(&document)
	for _, match := range paramLine.FindAllStringSubmatch(text, -1) {
		root.at(strings.SplitN(match[1], ".", deepestKey)).param = strings.TrimSpace(match[2])
	}
	return root
}

// paramLine is Bitnami's `## @param image.tag [modifiers] text`.
var paramLine = regexp.MustCompile(`(?m)^ *#+ *@(?:param|extra) +(\S+) +(?:\[[^\]\n]*\] )?(.*)`)

// at returns the outline at a path, which it adds if values.yaml omits it.
func (o *outline) at(path []string) *outline {
	for _, key := range path {
		// The keys of a list's first item stand for those of all.
		key = strings.TrimSuffix(key, "[0]")
		if o.keys[key] == nil {
			o.keys[key] = &outline{keys: map[string]*outline{}}
		}
		o = o.keys[key]
	}
	return o
}

type outliner struct {
	lines []string
	// known holds the nodes that were visited, so that aliases cost nothing.
	known map[*yaml.Node]map[string]*outline
}

// keysOf returns the keys of a map, or of the maps in a list.
func (o outliner) keysOf(node *yaml.Node) map[string]*outline {
	if node.Alias != nil {
		node = node.Alias
	}
	if keys, isKnown := o.known[node]; isKnown {
		return keys
	}
	keys := map[string]*outline{}
	o.known[node] = keys
	merged := node.Content
	if node.Kind == yaml.MappingNode {
		merged = nil
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			value := pair[1]
			if key.Tag == "!!merge" {
				merged = append(merged, value)
			} else {
				keys[key.Value] = &outline{keys: o.keysOf(value), above: o.above(key), beside: key.LineComment + value.LineComment}
			}
		}
	}
	for _, other := range merged {
		for name, inner := range o.keysOf(other) {
			if keys[name] == nil {
				keys[name] = inner
			}
		}
	}
	return keys
}

// fileHeader matches the lines of a licence, and those that `helm create` puts at the top.
var fileHeader = regexp.MustCompile(`(?i)copyright|spdx-|(under|of|with) the .*license|default values for|yaml-formatted|declare variables to`)

func (o outliner) above(key *yaml.Node) []string {
	end := min(key.Line, len(o.lines)) - 1
	indent := key.Column - 1
	if end < 0 || indentOf(o.lines[end]) != indent {
		return nil
	}
	start := end
	for start > 0 && standsApart(o.lines[start-1], indent) {
		start--
	}
	var lines []string
	for _, line := range o.lines[start:end] {
		if line = strings.TrimSpace(line); start == 0 && fileHeader.MatchString(line) && !marker.MatchString(line) {
			lines = nil
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// standsApart reports a line that is no part of the value before a key. A comment that is indented further is.
func standsApart(line string, indent int) bool {
	text := strings.TrimSpace(line)
	return text == "" || text == "---" || text[0] == '#' && indentOf(line) <= indent
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

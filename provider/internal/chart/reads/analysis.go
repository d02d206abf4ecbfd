package reads

import (
	"regexp"
	"slices"
	"text/template/parse"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Beyond these, all values count as read. A step is a statement, or an object that a command gives.
// The most intricate of 142 public charts takes a third as many.
const (
	mostSteps   = 1_000_000
	deepestCall = 200
)

// analysis is one run of a chart's templates.
type analysis struct {
	result  Values
	root    *object
	files   []file
	library *library

	steps int
	// stack holds the templates that are running.
	stack []*parse.Tree
	// outputs holds the results of the calls since a shared object last changed.
	outputs map[call]value

	notesUses bool
	// field and kind are those of the uses that are noted now.
	field, kind string
}

// call is a template with a dot that other templates can have too.
type call struct {
	template *parse.Tree
	dot      *object
}

func newAnalysis(chart *engine.Chart, parser parser, defaults, given map[string]any, notesUses bool) *analysis {
	a := &analysis{
		result:  Values{Root: &Node{}},
		library: &library{parser: parser, sources: map[string][]definition{}, found: map[string][]*parse.Tree{}},
		outputs: map[call]value{},

		notesUses: notesUses,
	}
	a.root = newPlace(a.result.Root, []any{defaults, given})
	a.load(chart, chart.Name(), nil, a.root)
	slices.SortFunc(a.files, inHelmsOrder)
	return a
}

func (a *analysis) runAll() Values {
	for _, f := range a.files {
		a.field = ""
		a.kind = ""
		a.runText(f.source, f.context)
	}
	return a.result
}

// spend counts a step, and reports whether the analysis may go on.
func (a *analysis) spend() bool {
	limit := mostSteps
	if a.notesUses {
		// It runs every template to its end, and only once for an SDK, not at each preview.
		limit *= 2
	}
	if a.steps++; a.steps > limit || len(a.stack) > deepestCall {
		a.result.Root.Whole = true
		return false
	}
	return a.notesUses || !a.result.Root.Whole
}

var valuesPath = regexp.MustCompile(`\.Values((?:\.\w+)*)`)

// runText runs a file, or a text that is given to `tpl`.
func (a *analysis) runText(source []byte, dot value) value {
	if trees := a.library.parser.parse(source); trees != nil {
		return a.run(trees[body], dot)
	}
	// It may be a piece of a template, such as a list's item that opens an `if`.
	output := opaque
	for _, match := range valuesPath.FindAllSubmatch(source, -1) {
		output = union(output, dot.at("Values"+string(match[1])).readWhole(nil))
	}
	return output
}

// run returns a template's output.
func (a *analysis) run(template *parse.Tree, dot value) value {
	if template == nil {
		return text("")
	}
	key := call{template: template}
	if len(dot.objects) == 1 && len(dot.texts) == 0 && dot.objects[0].shared {
		key.dot = dot.objects[0]
		if output, known := a.outputs[key]; known {
			return output
		}
	}
	if a.isRecursing(template) {
		// The outer calls have shown what it reads through the chart's context, and it may go to any depth in the rest.
		return dot.readWhole(func(o *object) bool { return o.isContext })
	}
	a.stack = append(a.stack, template)
	f := frame{analysis: a, state: state{variables: []variable{{"$", dot}}, output: text("")}}
	f.list(template.Root, dot)
	a.stack = a.stack[:len(a.stack)-1]
	if key.dot != nil {
		a.outputs[key] = f.output
	}
	return f.output
}

// isRecursing lets a template run inside itself once, as a helper does that gives `tpl` a text which calls it again.
func (a *analysis) isRecursing(template *parse.Tree) bool {
	first := slices.Index(a.stack, template)
	return first >= 0 && slices.Contains(a.stack[first+1:], template)
}

// include runs each template that a name may stand for. One that doesn't exist fails the render, and so reads nothing.
func (a *analysis) include(name, dot value) (output value) {
	for _, pattern := range name.printed().texts {
		if pattern == hole {
			return dot.readWhole(nil)
		}
		for _, template := range a.library.lookup(pattern) {
			output = union(output, a.run(template, dot))
		}
	}
	return output.printed()
}

// tpl runs each template that a text may be or hold.
func (a *analysis) tpl(source, dot value) value {
	source = source.printed()
	output := value{texts: slices.DeleteFunc(slices.Clone(source.texts), isScript)}
	for _, script := range source.blurred().scripts {
		if script == Unknown {
			a.result.RunsUnknown = true
			continue
		}
		if _, known := a.library.parser[script]; !known {
			a.library.add([]byte(script))
		}
		output = union(output, a.runText([]byte(script), dot).blurred())
	}
	return output
}

// change applies `set` or `merge` to each map that target may be.
func (a *analysis) change(target, added value, apply func(*object) (changed bool)) {
	if len(target.objects) == 0 {
		added.readWhole(nil)
	}
	for _, o := range target.objects {
		if apply(o) && o.shared {
			clear(a.outputs)
		}
	}
}

package reads

import (
	"slices"
	"text/template/parse"
)

// state is where a template stands on some path through it. Its variables are copied before any is changed.
type state struct {
	variables []variable
	output    value
}

type variable struct {
	name string
	value
}

// either returns what holds after one of two paths. It has the variables of s, which other has too.
func (s state) either(other state) state {
	s.output = union(s.output, other.output)
	if &s.variables[0] == &other.variables[0] {
		return s
	}
	s.variables = slices.Clone(s.variables)
	for i, v := range s.variables {
		s.variables[i].value = union(v.value, other.variables[i].value)
	}
	return s
}

// frame is one call of a template.
type frame struct {
	*analysis
	state
	// exits holds the states at each `break` and `continue` of the innermost loop.
	exits []state
}

func (f *frame) list(list *parse.ListNode, dot value) {
	if list == nil {
		return
	}
	defer f.leave(len(f.variables))
	for _, node := range list.Nodes {
		if !f.spend() {
			return
		}
		switch n := node.(type) {
		case *parse.TextNode:
			f.noteText(n.Text)
			f.writeText(n.Text)
		case *parse.ActionNode:
			if result := f.pipeline(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
				f.note(Printing, result)
				f.write(result.printed())
				f.field = ""
			}
		case *parse.TemplateNode:
			f.write(f.include(text(n.Name), f.pipeline(n.Pipe, dot)))
		case *parse.IfNode:
			f.branch(&n.BranchNode, dot)
		case *parse.WithNode:
			f.branch(&n.BranchNode, dot)
		case *parse.RangeNode:
			f.loop(n, dot)
		case *parse.BreakNode, *parse.ContinueNode:
			f.exits = append(f.exits, f.state)
		}
	}
}

// leave ends the scope of all but the first variables.
func (f *frame) leave(first int) { f.variables = f.variables[:first] }

// write keeps the output's text only while it is known in full, as that of a helper which picks a key is.
func (f *frame) write(v value) {
	if slices.ContainsFunc(f.output.texts, hasHole) {
		f.output = union(f.output.blurred(), v.blurred())
	} else {
		f.output = concat(f.output, v)
	}
}

func (f *frame) writeText(raw []byte) {
	if len(raw) > longestText || slices.ContainsFunc(f.output.texts, hasHole) {
		f.output = f.output.blurred()
	} else {
		f.write(text(string(raw)))
	}
}

// branch takes both ways of an `if` or a `with`.
func (f *frame) branch(n *parse.BranchNode, dot value) {
	defer f.leave(len(f.variables))
	inner := f.pipeline(n.Pipe, dot)
	if n.NodeType == parse.NodeIf {
		inner = dot
	}
	before := f.state
	field := f.field
	f.list(n.List, inner)
	taken := f.state
	f.state = before
	f.field = field
	f.list(n.ElseList, dot)
	f.state = f.either(taken)
}

// loop goes through a list whose items are known one by one, since a helper may follow a path that way, key by key.
func (f *frame) loop(n *parse.RangeNode, dot value) {
	tuples, others := f.commands(n.Pipe, dot).split()
	if len(n.Pipe.Decl) == 2 {
		f.note(RangingWithKeys, others)
	} else {
		f.note(Ranging, others)
	}
	before := f.state
	var ends []state
	way := func(take func()) {
		f.state = before
		take()
		ends = append(ends, f.state)
	}
	for _, items := range tuples {
		way(func() {
			for _, item := range items {
				ends = append(ends, f.round(n, opaque, item)...)
			}
		})
	}
	if len(tuples) == 0 || len(others.objects)+len(others.texts) > 0 {
		way(func() { f.repeat(n, others) })
	}
	if n.ElseList != nil {
		way(func() {
			defer f.leave(len(f.variables))
			f.bind(n.Pipe, opaque, opaque)
			f.list(n.ElseList, dot)
		})
	}
	for _, end := range ends {
		f.state = f.either(end)
	}
}

// repeat stands for any number of rounds. A variable that still grows in the second may go on to any text or any depth.
func (f *frame) repeat(n *parse.RangeNode, over value) {
	key := over.keys()
	item := over.items()
	for round := range 3 {
		before := f.state
		f.round(n, key, item)
		f.state = f.either(before)
		if !before.output.covers(f.output) {
			f.output = f.output.blurred()
		}
		grown := false
		for i, v := range f.variables {
			if was := before.variables[i]; !was.covers(v.value) {
				grown = true
				if round > 0 {
					// Since it has grown, either has made a copy.
					f.variables[i].value = widened(was.value, v.value)
				}
			}
		}
		if !grown {
			return
		}
	}
}

func widened(was, is value) value {
	for _, o := range is.objects {
		if o.isPlace() && !slices.Contains(was.objects, o) {
			only(o).readWhole(nil)
		}
	}
	if len(is.texts) > len(was.texts) {
		return union(is, opaque)
	}
	return is
}

// round runs a loop's body once, and returns the states in which the loop may have ended early.
func (f *frame) round(n *parse.RangeNode, key, item value) (exits []state) {
	outer := f.exits
	f.exits = nil
	scope := len(f.variables)
	f.bind(n.Pipe, key, item)
	f.list(n.List, item)
	f.leave(scope)
	exits = f.exits
	f.exits = outer
	for _, exit := range exits {
		f.state = f.either(exit)
	}
	return exits
}

// bind gives a pipeline's variables the last of some values.
func (f *frame) bind(pipe *parse.PipeNode, values ...value) {
	for i, declared := range pipe.Decl {
		bound := variable{declared.Ident[0], values[max(0, len(values)-len(pipe.Decl)+i)]}
		if at := f.find(bound.name); pipe.IsAssign && at >= 0 {
			f.variables = slices.Clone(f.variables)
			f.variables[at] = bound
		} else {
			f.variables = append(slices.Clip(f.variables), bound)
		}
	}
}

func (f *frame) find(name string) int {
	for i, v := range slices.Backward(f.variables) {
		if v.name == name {
			return i
		}
	}
	return -1
}

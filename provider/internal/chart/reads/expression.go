package reads

import "text/template/parse"

// pipeline evaluates commands, and sets the variables that they are assigned to.
func (f *frame) pipeline(pipe *parse.PipeNode, dot value) value {
	if pipe == nil {
		return value{}
	}
	result := f.commands(pipe, dot)
	f.bind(pipe, result)
	return result
}

func (f *frame) commands(pipe *parse.PipeNode, dot value) (result value) {
	for i, command := range pipe.Cmds {
		var args []value
		for _, arg := range command.Args[1:] {
			args = append(args, f.operand(arg, dot, nil))
		}
		if i > 0 {
			args = append(args, result)
		}
		result = f.operand(command.Args[0], dot, args)
		f.steps += len(result.objects)
		if len(result.objects) > mostObjects {
			result = result.readWhole(nil)
		}
	}
	return result
}

// operand evaluates one word of a command. args are for a function or a method.
func (f *frame) operand(node parse.Node, dot value, args []value) value {
	switch n := node.(type) {
	case *parse.IdentifierNode:
		return f.apply(n.Ident, args)
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return follow(dot, n.Ident, args)
	case *parse.ChainNode:
		return follow(f.operand(n.Node, dot, nil), n.Field, args)
	case *parse.VariableNode:
		if at := f.find(n.Ident[0]); at >= 0 {
			return follow(f.variables[at].value, n.Ident[1:], args)
		}
	case *parse.PipeNode:
		return f.pipeline(n, dot)
	case *parse.StringNode:
		return text(n.Text)
	case *parse.NumberNode:
		return text(n.Text)
	case *parse.NilNode:
		return value{}
	}
	return opaque
}

func follow(v value, names []string, args []value) value {
	for i, name := range names {
		if i == len(names)-1 {
			return v.member(name, args)
		}
		v = v.member(name, nil)
	}
	return v
}

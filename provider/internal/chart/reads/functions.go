package reads

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// function is one of the templates' functions that can be followed.
type function struct {
	// least is the number of arguments that it needs.
	least int
	apply func(args []value) value
}

// functions holds those that change nothing, by their names with spaces between them.
var functions = withTwins(ByName(map[string]function{
	"not empty len eq ne kindIs kindOf typeIs typeIsLike typeOf": {0, func([]value) value { return opaque }},

	"and or default coalesce": {0, func(args []value) value { return union(args...) }},
	"ternary":                 {3, func(args []value) value { return union(args[:2]...) }},
	"required":                {2, func(args []value) value { return args[1] }},

	"dict":          {0, dict},
	"deepCopy omit": {1, func(args []value) value { return copyOf(args[0]) }},
	"unset":         {1, func(args []value) value { return args[0] }},
	"pick":          {1, pick},
	"index get":     {1, func(args []value) value { return descend(args[0], args[1:]) }},
	"hasKey":        {2, func(args []value) value { args[0].index(args[1]); return opaque }},
	"dig":           {3, dig},
	"pluck":         {1, func(args []value) value { return listOf(union(args[1:]...).index(args[0])) }},
	"keys":          {0, func(args []value) value { return listOf(union(args...).keys()) }},

	"list tuple":     {0, tupleOf},
	"first":          {1, func(args []value) value { return args[0].item(0) }},
	"last":           {1, func(args []value) value { return args[0].item(-1) }},
	"concat":         {0, func(args []value) value { return listOf(union(args...).items()) }},
	"append prepend": {2, func(args []value) value { return listOf(union(args[0].items(), args[1])) }},
	"values rest initial reverse compact uniq without slice sortAlpha": {1, func(args []value) value { return listOf(args[0].items()) }},

	"fromYaml fromJson fromYamlArray fromJsonArray fromToml": {1, func(args []value) value { return parsed(unfollowed(args)) }},

	"print toString":  {0, func(args []value) value { return join(args, "") }},
	"cat":             {0, func(args []value) value { return join(args, " ") }},
	"printf":          {1, printf},
	"split splitList": {2, split},
	"trim":            {1, func(args []value) value { return edited(args[0], strings.TrimSpace) }},
	"lower":           {1, func(args []value) value { return edited(args[0], strings.ToLower) }},
}))

// ByName spreads out a table in which each key is some names of functions, with spaces between them.
func ByName[T any](groups map[string]T) map[string]T {
	all := map[string]T{}
	for names, entry := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = entry
		}
	}
	return all
}

// withTwins gives each function its twin, such as mustAppend, which differs only in how it fails.
func withTwins(all map[string]function) map[string]function {
	for name, f := range maps.Clone(all) {
		all["must"+strings.ToUpper(name[:1])+name[1:]] = f
	}
	return all
}

func (a *analysis) apply(name string, args []value) value {
	a.note(name, args...)
	switch name {
	case "include":
		if len(args) == 2 {
			return a.include(args[0], args[1])
		}
	case "tpl":
		if len(args) == 2 {
			return a.tpl(args[0], args[1])
		}
	case "set":
		if len(args) == 3 {
			a.change(args[0], args[2], func(o *object) bool { return o.set(args[1], args[2]) })
			return args[0]
		}
	case "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite":
		if len(args) > 0 {
			from := union(args[1:]...)
			a.noteMerge(args[0], from)
			a.change(args[0], from, func(o *object) bool { return o.merge(from) })
			return args[0]
		}
	}
	if f, known := functions[name]; known && len(args) >= f.least {
		return f.apply(args)
	}
	return unfollowed(args)
}

// unfollowed is any other function. It may do anything with all that it is given.
func unfollowed(args []value) value { return union(args...).readWhole(nil) }

// parsed returns a document that was read from a text. One object stands for each of its maps and lists.
func parsed(source value) value {
	document := &object{}
	document.rest = union(source, only(document))
	return document.rest
}

func dict(args []value) value {
	made := &object{}
	for pair := range slices.Chunk(args, 2) {
		made.set(pair[0], union(pair[1:]...))
	}
	return only(made)
}

// copyOf keeps what is set in a copy out of the original.
func copyOf(v value) value {
	tuples, others := v.split()
	made := value{texts: v.texts, scripts: v.scripts}
	for _, items := range tuples {
		made = union(made, tupleOf(items))
	}
	if len(others.objects) > 0 {
		made = union(made, only(&object{merged: others.objects}))
	}
	return made
}

func pick(args []value) value {
	made := &object{}
	for _, key := range args[1:] {
		made.set(key, args[0].index(key))
	}
	return only(made)
}

func descend(v value, keys []value) value {
	for _, key := range keys {
		v = v.index(key)
	}
	return v
}

func dig(args []value) value {
	last := len(args) - 1
	return union(args[last-1], descend(args[last], args[:last-1]))
}

func join(args []value, separator string) value {
	joined := text("")
	for i, arg := range args {
		if i > 0 {
			joined = concat(joined, text(separator))
		}
		joined = concat(joined, arg.printed())
	}
	return joined
}

var plainVerb = regexp.MustCompile(`%[svd]`)

func printf(args []value) (all value) {
	format := args[0].printed()
	for _, layout := range format.texts {
		pieces := plainVerb.Split(layout, -1)
		if len(pieces) != len(args) || strings.Count(layout, "%") != len(args)-1 {
			return unfollowed(args)
		}
		parts := []value{{texts: pieces[:1], scripts: format.scripts}}
		for i, arg := range args[1:] {
			parts = append(parts, arg, text(pieces[i+1]))
		}
		all = union(all, join(parts, ""))
	}
	return all
}

// split gives a list that also has its items under the keys _0, _1 and so on.
func split(args []value) (lists value) {
	separators, computed := args[0].names()
	source := args[1].printed()
	if computed || len(separators) != 1 {
		return unfollowed(args)
	}
	for _, whole := range source.texts {
		if hasHole(whole) {
			lists = union(lists, source.blurred())
			continue
		}
		list := &object{isTuple: true, fields: map[string]value{}}
		for i, piece := range strings.Split(whole, separators[0]) {
			list.tuple = append(list.tuple, text(piece))
			list.fields[fmt.Sprint("_", i)] = text(piece)
		}
		lists = union(lists, only(list))
	}
	return lists
}

func edited(v value, edit func(string) string) value {
	v = v.printed()
	made := value{scripts: v.scripts}
	for _, s := range v.texts {
		made.texts = including(made.texts, []string{edit(s)})
	}
	return made
}

package reads

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// member is a field of v as a template's `.name` finds it, which may be a method of .Values or .Files.
func (v value) member(name string, args []value) value {
	isValues := slices.ContainsFunc(v.objects, func(o *object) bool { return o.isPlace() && o.place.isValues })
	var files []*engine.File
	for _, o := range v.objects {
		files = including(files, o.files)
	}
	switch {
	case isValues && name == "AsMap":
		return v
	case isValues && name == "YAML":
		return v.readWhole(nil)
	case len(files) > 0:
		return filesMethod(files, name, args)
	case len(args) > 0:
		return parsed(unfollowed(append(args, v)))
	}
	return v.field(name)
}

// wildcard matches the parts of a glob that stand for more than themselves.
var wildcard = regexp.MustCompile(`[*?]+/?|\[.*\]|\{.*\}`)

func filesMethod(files []*engine.File, name string, args []value) value {
	if len(args) == 0 {
		return union(opaque, contents(files))
	}
	patterns := args[0].printed().texts
	files = slices.DeleteFunc(slices.Clone(files), func(file *engine.File) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(wildcard.ReplaceAllString(pattern, hole), file.Name) })
	})
	if name == "Glob" {
		return only(&object{files: files})
	}
	return union(opaque, contents(files))
}

func contents(files []*engine.File) (all value) {
	for _, file := range files {
		all.texts = opaque.texts
		if bytes.Contains(file.Data, []byte("{{")) {
			all.scripts = append(all.scripts, string(file.Data))
		}
	}
	return all
}

func namesOf(files []*engine.File) (names []string) {
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}

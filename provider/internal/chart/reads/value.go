package reads

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// value is all that an expression may give. The zero value is nil, as a key that a `dict` lacks gives. It is never changed.
type value struct {
	// objects are maps, lists and places in the chart's values.
	objects []*object
	// texts are strings and numbers, with a hole for each part that can't be told.
	texts []string
	// scripts are the templates, from values and files, that may stand in those holes. They run if it goes through `tpl`.
	scripts []string
}

// hole is a letter, so that a template with one in a field's name still parses.
const hole = "\u01c2"

// Beyond these, texts give way to a hole. They only serve as keys, as the names of templates, and as short templates.
const (
	mostTexts   = 64
	longestText = 256
)

// mostObjects bounds what one command may give. Beyond it they count as read whole, since each branch could double them.
const mostObjects = 1000

// opaque is anything that holds none of the chart's values, or only such as are already taken for read.
var opaque = text(hole)

func text(s string) value { return value{texts: []string{s}} }

func only(o *object) value { return value{objects: []*object{o}} }

func hasHole(s string) bool { return strings.Contains(s, hole) }

func isScript(s string) bool { return strings.Contains(s, "{{") }

func union(values ...value) (all value) {
	for _, v := range values {
		all = value{including(all.objects, v.objects), including(all.texts, v.texts), including(all.scripts, v.scripts)}
	}
	if len(all.texts) > mostTexts {
		blurred := all.blurred()
		blurred.objects = all.objects
		return blurred
	}
	return all
}

// mostScanned is the size from which a map is the quicker way to join two sets.
const mostScanned = 32

// including returns the union of two sets. It changes neither slice.
func including[T comparable](set, more []T) []T {
	if len(set) == 0 {
		return more
	}
	if slices.Equal(set[:min(len(set), len(more))], more) {
		return set
	}
	set = slices.Clip(set)
	has := func(member T) bool { return slices.Contains(set, member) }
	if len(more) > mostScanned {
		has = sets.New(set...).Has
	}
	for _, member := range more {
		if !has(member) {
			set = append(set, member)
		}
	}
	return set
}

// covers reports whether a union with other would add nothing.
func (v value) covers(other value) bool {
	both := union(v, other)
	return len(both.objects) == len(v.objects) && len(both.texts) == len(v.texts) && len(both.scripts) == len(v.scripts)
}

// blurred returns any text that may be made from those of v.
func (v value) blurred() value {
	scripts := v.scripts
	for _, s := range v.texts {
		if isScript(s) {
			scripts = including(scripts, []string{s})
		}
	}
	return value{texts: opaque.texts, scripts: scripts}
}

// inside returns what may be found inside the parts of v that are opaque.
func (v value) inside() value {
	if slices.ContainsFunc(v.texts, hasHole) {
		return v.blurred()
	}
	return value{}
}

// names returns the keys that v may be, and whether it may also be any other.
func (v value) names() (names []string, computed bool) {
	return slices.DeleteFunc(slices.Clone(v.texts), hasHole), slices.ContainsFunc(v.texts, hasHole) || slices.ContainsFunc(v.objects, (*object).isPlace)
}

// printed returns v as a text, and takes all that is in it for read.
func (v value) printed() value {
	if len(v.objects) == 0 && len(v.texts) > 0 {
		return v
	}
	return union(value{texts: v.texts}, v.readWhole(nil))
}

// concat returns each text of a followed by each of b.
func concat(a, b value) value {
	joined := value{scripts: including(a.scripts, b.scripts)}
	if len(a.texts)*len(b.texts) > mostTexts {
		return union(a, b).blurred()
	}
	for _, start := range a.texts {
		for _, end := range b.texts {
			if len(start)+len(end) > longestText {
				return union(a, b).blurred()
			}
			joined.texts = including(joined.texts, []string{strings.ReplaceAll(start+end, hole+hole, hole)})
		}
	}
	return joined
}

// matches reports whether a text with holes may be a name.
func matches(pattern, name string) bool {
	pieces := strings.Split(pattern, hole)
	rest, ok := strings.CutPrefix(name, pieces[0])
	if len(pieces) == 1 {
		return ok && rest == ""
	}
	for i := 1; ok && i < len(pieces)-1; i++ {
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

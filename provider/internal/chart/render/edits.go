package render

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Passage is the manifest that a post-renderer read, and the one that it wrote.
type Passage struct{ In, Out string }

// Edits sums up what a post-renderer did, apart from what it passed on, which may differ with the cluster or by chance.
// For the ID of each object that it read, it holds digests of what it changed in each field, by path. States store it.
type Edits map[string]map[string]string

// added takes the place of an ID for the objects that a post-renderer made. Their paths start with their own IDs.
const added = "+"

// Edits is nil if the post-renderer didn't run.
func (p Passage) Edits() Edits {
	if p == (Passage{}) {
		return nil
	}
	// The render has parsed both.
	in, _ := object.ParseManifest(p.In)
	out, _ := object.ParseManifest(p.Out)
	in = object.Unique(in)
	written, made := pair(in, object.Unique(out))
	edits := Edits{added: {}}
	for _, o := range in {
		edits[o.Key().ID()] = changedFields(tree.Pair{Old: o.Object, New: written[o.Key()]})
	}
	for _, o := range made {
		maps.Copy(edits[added], changedFields(tree.Pair{Path: o.Key().ID(), New: o.Object}))
	}
	return edits
}

// pair finds what became of each object, which may have been moved or renamed. A wrong pair only makes for more edits.
func pair(in, out []object.Object) (written map[object.Key]map[string]any, made []object.Object) {
	written = map[object.Key]map[string]any{}
	for _, identity := range []func(object.Key) object.Key{
		func(k object.Key) object.Key { return k },
		func(k object.Key) object.Key { return object.Key{GroupKind: k.GroupKind, Name: k.Name} },
		func(k object.Key) object.Key { return object.Key{GroupKind: k.GroupKind} },
	} {
		waiting := map[object.Key][]object.Key{}
		for _, key := range object.Keys(in) {
			if written[key] == nil {
				waiting[identity(key)] = append(waiting[identity(key)], key)
			}
		}
		made = nil
		for _, o := range out {
			if keys := waiting[identity(o.Key())]; len(keys) > 0 {
				written[keys[0]] = o.Object
				waiting[identity(o.Key())] = keys[1:]
			} else {
				made = append(made, o)
			}
		}
		out = made
	}
	return written, made
}

func changedFields(root tree.Pair) map[string]string {
	hasParts := func(p tree.Pair) bool {
		fields, _ := p.New.(map[string]any)
		items, _ := p.New.([]any)
		return len(fields)+len(items) > 0
	}
	changed := map[string]string{}
	for p := range (tree.Walker{Lists: tree.ByIndex, EscapeKeys: true}).Differences(root, hasParts) {
		before, wasText := p.Old.(string)
		if after, isText := p.New.(string); wasText && isText {
			changed[p.Path], changed[p.Path+takenOut] = object.Digest(beyond(after, before)), object.Digest(beyond(before, after))
		} else {
			changed[p.Path] = object.Digest(p.Removed, p.New)
		}
	}
	return changed
}

// takenOut ends the path of what a post-renderer took out of a text.
const takenOut = " -"

var token = regexp.MustCompile(`(?s)[\pL\pN]+|.`)

// beyond returns the words and signs of a text that another doesn't have as often. The rest was only passed on.
func beyond(text, other string) []string {
	left := map[string]int{}
	for _, word := range token.FindAllString(other, -1) {
		left[word]++
	}
	return slices.DeleteFunc(token.FindAllString(text, -1), func(word string) bool {
		left[word]--
		return left[word] >= 0
	})
}

// Differ reports whether a post-renderer now does something else than it did. again is another run of today's, by which
// the fields that differ every time are known. An object that only one of the renders gave it doesn't count.
func (e Edits) Differ(applied, again Edits) bool {
	applied = applied.namedAs(e)
	again = again.namedAs(e)
	for id, now := range e {
		before, wasRead := applied[id]
		if !wasRead {
			continue
		}
		hasRandomNames := !maps.EqualFunc(now, again[id], func(string, string) bool { return true })
		for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(before)) {
			varies := now[path] != again[id][path] || hasRandomNames && now[path] == ""
			if now[path] != before[path] && !varies {
				return true
			}
		}
	}
	return false
}

// namedAs gives the objects whose names differ from render to render the IDs that they have in another.
func (e Edits) namedAs(other Edits) Edits {
	theirs := other.missingFrom(e)
	renamed := maps.Clone(e)
	for kind, ids := range e.missingFrom(other) {
		if len(ids) == len(theirs[kind]) {
			for i, id := range ids {
				renamed[theirs[kind][i]] = e[id]
			}
		}
	}
	return renamed
}

// missingFrom returns the IDs that other lacks, in order and by kind.
func (e Edits) missingFrom(other Edits) map[schema.GroupKind][]string {
	missing := map[schema.GroupKind][]string{}
	for _, id := range slices.Sorted(maps.Keys(e)) {
		if _, has := other[id]; !has && id != added {
			kind := object.ParseID(id).GroupKind
			missing[kind] = append(missing[kind], id)
		}
	}
	return missing
}

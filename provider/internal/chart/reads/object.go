package reads

import (
	"maps"
	"slices"
	"strconv"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// object is a map or a list. `set` and `merge` only ever add to what it may hold, since they may be on a branch not taken.
type object struct {
	// fields holds what templates have put under known keys, and rest what may be under any.
	fields map[string]value
	rest   value
	// merged holds the maps whose keys it has too.
	merged []*object
	// tuple holds the items of a list in their order, if isTuple says that they are known.
	tuple   []value
	isTuple bool

	// place is set if it is in the chart's values, and files if it is .Files or a part of that.
	place *place
	files []*engine.File
	// isContext marks the dot that a chart's templates start with.
	isContext bool
	// shared says that other templates can reach it.
	shared bool
}

func listOf(items value) value { return only(&object{rest: items}) }

func tupleOf(items []value) value { return only(&object{tuple: items, isTuple: true}) }

func (o *object) isPlace() bool { return o.place != nil }

// wasChanged reports a place that holds more than the values have there.
func (o *object) wasChanged() bool {
	return len(o.fields)+len(o.merged)+len(o.rest.objects)+len(o.rest.texts) > 0
}

// sources returns the objects of v, and all that were merged into them.
func (v value) sources() []*object {
	all := v.objects
	for i := 0; i < len(all); i++ {
		all = including(all, all[i].merged)
	}
	return all
}

// field reads a key of v.
func (v value) field(key string) value {
	if hasHole(key) {
		return v.items()
	}
	found := v.inside()
	for _, o := range v.sources() {
		found = union(found, o.fields[key], o.rest)
		if o.isPlace() {
			found = union(found, o.place.field(key))
		}
	}
	return found
}

// index reads each key or item of v that key may name.
func (v value) index(key value) (found value) {
	names, computed := key.names()
	if len(names) > 1 && len(names)*len(v.objects) > mostObjects {
		return v.items()
	}
	if computed {
		found = v.items()
	}
	for _, name := range names {
		if i, err := strconv.Atoi(name); err == nil {
			found = union(found, v.item(i))
		} else {
			found = union(found, v.field(name))
		}
	}
	return found
}

// item reads one item of a list. A negative place counts from the end.
func (v value) item(i int) value {
	tuples, others := v.split()
	found := others.items()
	for _, items := range tuples {
		if -len(items) <= i && i < len(items) {
			found = union(found, items[(i+len(items))%len(items)])
		}
	}
	return found
}

// split returns the lists whose items are known, and all else that v may be.
func (v value) split() (tuples [][]value, others value) {
	others = value{texts: v.texts, scripts: v.scripts}
	for _, o := range v.objects {
		if o.isTuple {
			tuples = append(tuples, o.tuple)
		} else {
			others.objects = append(others.objects, o)
		}
	}
	return tuples, others
}

// items reads every key or item of v.
func (v value) items() value {
	found := v.inside()
	for _, o := range v.sources() {
		found = union(found, o.held())
		if o.isPlace() {
			found = union(found, o.place.items())
		}
	}
	return found
}

// held returns all that templates have put directly into it.
func (o *object) held() value {
	all := union(o.rest, union(o.tuple...), contents(o.files))
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		all = union(all, o.fields[key])
	}
	return all
}

// keys reads the names of v's keys.
func (v value) keys() value {
	found := v.inside()
	for _, o := range v.sources() {
		found = union(found, value{texts: slices.Sorted(maps.Keys(o.fields))}, value{texts: namesOf(o.files)})
		if o.isPlace() {
			o.place.items()
			found = union(found, value{texts: opaque.texts, scripts: o.place.scripts()})
		} else if len(o.rest.objects)+len(o.rest.texts)+len(o.tuple) > 0 {
			found = union(found, opaque)
		}
	}
	return found
}

// readWhole takes all that is in v for read, but for the objects that spared reports. It returns any text that may be made of it.
func (v value) readWhole(spared func(*object) bool) value {
	made := v.blurred()
	seen := map[*object]bool{}
	for queue := slices.Clone(v.objects); len(queue) > 0; queue = queue[1:] {
		o := queue[0]
		if seen[o] || spared != nil && spared(o) {
			continue
		}
		seen[o] = true
		held := o.held()
		made = union(made, held.blurred())
		queue = append(append(queue, held.objects...), o.merged...)
		if o.isPlace() {
			o.place.node.Whole = true
			made.scripts = including(made.scripts, o.place.scripts())
			queue = append(queue, o.place.changedBelow()...)
		}
	}
	return made
}

// set adds to what may be under a key, and reports whether that is news.
func (o *object) set(key, v value) (changed bool) {
	names, computed := key.names()
	if computed {
		changed = !o.rest.covers(v)
		o.rest = union(o.rest, v)
	}
	for _, name := range names {
		if o.fields == nil {
			o.fields = map[string]value{}
		}
		changed = changed || !o.fields[name].covers(v)
		o.fields[name] = union(o.fields[name], v)
	}
	o.share(v)
	return changed
}

// merge adds the keys of other maps, and reports whether that is news.
func (o *object) merge(from value) (changed bool) {
	before := len(o.merged)
	o.merged = including(o.merged, from.objects)
	o.share(from)
	return o.set(opaque, from.inside()) || len(o.merged) > before
}

func (o *object) share(v value) {
	for _, inner := range v.objects {
		inner.shared = inner.shared || o.shared
	}
}

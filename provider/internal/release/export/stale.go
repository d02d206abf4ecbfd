package export

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Volatile returns the values that the chart doesn't set. A change to any other is drift, which is for a refresh to find.
func Volatile(values map[string]Value) map[string]Value {
	volatile := maps.Clone(values)
	maps.DeleteFunc(volatile, func(_ string, v Value) bool { return v.Declared })
	return volatile
}

// Upstream is what a release's dependencies have yet to do, in a preview.
type Upstream struct {
	// Changes says that one of them is updated, and so may change anything.
	Changes bool
	// Planned holds the single objects among them.
	Planned map[object.Key]Planned
}

// Planned is an object as the program declares it, and as the API server is expected to store that.
type Planned struct{ Declared, Stored object.Object }

// Threatens names the values that may be others once the dependencies have had their turn.
func (u Upstream) Threatens(values map[string]Value, queries map[string]Query) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return u.spares(queries[name], values[name]) })
}

func (u Upstream) spares(q Query, now Value) bool {
	if planned, known := u.Planned[object.ParseID(now.Object)]; known {
		if declared, _ := q.In(planned.Declared); declared != "" {
			// The server adds defaults to a list, and spells a quantity in its own way.
			stored, _ := q.In(planned.Stored)
			return declared == now.Text || stored == now.Text
		}
	}
	return !u.Changes
}

// Stale reads values again, and names those that no longer hold. Only a preview, whose credentials may be narrower than
// the update's, trusts one that it can't read.
func (r Reader) Stale(ctx context.Context, values map[string]Value, queries map[string]Query, preview bool) []string {
	names := slices.Sorted(maps.Keys(values))
	stale := make([]string, len(names))
	r = r.inOneRound()
	_ = kube.Each(ctx, names, func(i int, name string) error {
		now, err := r.Read(ctx, queries[name])
		if values[name].isStale(now, err, preview) {
			stale[i] = name
		} else if IsAbsent(err) {
			log.Warn(ctx, "the export %s keeps its last value, although %v", name, err)
		}
		return nil
	})
	return slices.DeleteFunc(stale, func(name string) bool { return name == "" })
}

func (v Value) isStale(now Value, unread error, preview bool) bool {
	var absent Absent
	switch {
	case unread == nil:
		return now.Text != v.Text
	case errors.As(unread, &absent):
		// A first password that an operator made is often meant to be deleted once it is read, and no wait would bring it back.
		return absent.behind || absent.unserved || v.Foreign
	}
	return !preview
}

// Update is what an update does, as far as that bears on exports.
type Update struct {
	// Declared holds the objects of the new manifest, and Unknown the fields of those that are not known yet.
	Declared map[object.Key]object.Object
	Unknown  diff.Fields
	// Changed holds the objects that it writes or deletes.
	Changed map[object.Key]bool
	// RunsHooks says that a Job or a Pod runs, which may change anything.
	RunsHooks bool
	Upstream  Upstream
}

// Spares reports whether an export is sure to have its present value after the update.
func (u Update) Spares(q Query, now Value) bool {
	key := object.ParseID(now.Object)
	declared, own := u.Declared[key]
	undisturbed := !u.RunsHooks && u.Upstream.spares(q, now)
	if !own {
		// Whatever made it may follow any object of the release.
		return len(u.Changed) == 0 && len(u.Unknown) == 0 && undisturbed
	}
	if set, _ := q.In(declared); set != "" && !q.DependsOn(u.Unknown, declared) {
		// A map or a list comes back with the server's defaults, and then only an unchanged object says that it stays.
		if isCollection := set[0] == '{' || set[0] == '['; set == now.Text || !isCollection {
			return set == now.Text
		}
	}
	return !u.Changed[key] && !u.Unknown.Has(key, "") && undisturbed
}

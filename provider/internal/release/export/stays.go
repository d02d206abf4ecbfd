package export

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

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

package validate

import (
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

const claimSize = "spec.resources.requests.storage"

// markImmutable finds the faults of an update that a new object would not have.
func (r *report) markImmutable(live *unstructured.Unstructured) {
	anyway := byOurRules(r.of, nil)
	for i, f := range r.faults {
		if f.Warning || slices.ContainsFunc(anyway, f.Same) {
			continue
		}
		f.Check, f.Missing = Immutable, false
		if strings.HasSuffix(f.Detail, ": "+apivalidation.FieldImmutableErrorMsg) {
			f.Detail = "cannot change once the object exists"
		}
		if f.Path == claimSize {
			size := func(u *unstructured.Unstructured) any {
				return object.Field[any](u.Object, strings.Split(claimSize, ".")...)
			}
			f.Detail = fmt.Sprintf("cannot shrink from %v to %v", size(live), size(r.of.Unstructured))
		}
		// The server names a whole spec or template where one field has changed.
		switch changed := changedUnder(f.Path, r.of, live); {
		case len(changed) == 1:
			f.Path = changed[0]
		case len(changed) > 1:
			slices.Sort(changed)
			f.Detail += " (changed: " + log.Some(changed, 3) + ")"
			f.Causes = changed
		}
		r.faults[i] = f
	}
}

func changedUnder(path string, next object.Object, live *unstructured.Unstructured) (paths []string) {
	for _, change := range diff.Compare(Normalized(object.Object{Unstructured: live}), Normalized(next)) {
		if path != "" && tree.Within(change.Path, path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Update is BuiltIn for an object that an earlier manifest had as applied, which may be nil.
//
// Admission webhooks rewrite pod templates and claims, and may do so again. So there, a difference from live that the
// chart has not caused is only a warning.
func (s Server) Update(next object.Object, applied, live *unstructured.Unstructured) []Fault {
	faults := s.BuiltIn(next, live)
	rewritten := slices.Contains([]string{object.Job.Kind, object.StatefulSet.Kind, object.VolumeClaim.Kind, object.Pod.Kind}, next.GetKind())
	if applied == nil || !rewritten || !Frozen(faults) {
		return faults
	}
	unrewritten := merge.Merge(merge.Input{Wanted: object.Object{Unstructured: applied}, Live: live}).Unstructured
	if Frozen(s.BuiltIn(next, unrewritten)) {
		return faults
	}
	for i, f := range faults {
		// A claim is made larger by hand, or by an operator, and then stays so.
		if f.Check == Immutable && f.Path != claimSize {
			faults[i] = f.Unless("whatever changed it in the cluster changes it again")
		}
	}
	return faults
}

// Frozen reports whether an update is refused for a field that a new object could have.
func Frozen(faults []Fault) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool { return f.Check == Immutable && !f.Warning })
}

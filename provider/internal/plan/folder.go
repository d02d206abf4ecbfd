package plan

import (
	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Annotations that say which crds/ folder an object came from.
const (
	fromChart   = "helmchain/chart"
	fromVersion = "helmchain/chart-version"
	fromDigest  = "helmchain/digest"
)

// Folder is the contents of a chart's crds/ folders.
type Folder struct {
	Chart, Version string
	Objects        []object.Object
}

// PlanFolder returns the steps for crds/ alone, which a render has to know of.
func PlanFolder(request Request) []Step {
	op := newOperation(request)
	return op.steps(op.Folder.Objects, op.folder.writeFolder)
}

// folderWriter decides about the objects of crds/.
type folderWriter struct {
	*planner
	writer   writer
	repairer repairer
}

// writeFolder decides about an object of crds/. None means that the cluster has this very copy.
func (f folderWriter) writeFolder(step Step) Step {
	digest := object.Digest(step.Declared.Object)
	step.Object = step.Declared.Annotated(map[string]string{
		fromChart: f.Folder.Chart, fromVersion: f.Folder.Version, fromDigest: digest,
		object.Adoptable: "true", object.InstalledBy: f.Release.String(), object.Stack: f.Stack,
	})
	upgrade := f.Policy.CRDs.Upgrade
	if !step.Live.present() {
		if step.Live.Promised && upgrade != Always {
			return step.kept("a dependency brings it")
		}
		step.Object = outlined(step)
		return step.with(Create, "crds/ has it")
	}
	annotations := step.Live.Object.GetAnnotations()
	owner, foreign := f.otherOwner(step.Live.Object)
	switch chart := annotations[fromChart]; {
	case annotations[fromDigest] == digest:
		if chart == f.Folder.Chart && newer(f.Folder.Version, annotations[fromVersion]) {
			// No version in between may put its own copy back.
			step.Annotations = map[string]string{fromVersion: f.Folder.Version}
		}
		return f.restoreFolder(step)
	case upgrade == Never:
		return step.kept("crdPolicy.upgrade is never")
	case f.owns(step.Live.Object):
		// It has moved here from the chart's templates.
	case foreign && annotations[object.Adoptable] == "":
		return step.kept("release %s owns it", owner)
	case upgrade == Always, chart == "" && f.Policy.TakeOwnership:
	case chart == "":
		return step.kept("something else put it there (set takeOwnership to upgrade it)")
	case chart != f.Folder.Chart:
		return step.kept("the chart %s put it there", chart)
	case newer(annotations[fromVersion], f.Folder.Version):
		return step.kept("the newer version %s of this chart put it there", annotations[fromVersion])
	}
	step.Object = outlined(step)
	step = f.writer.update(step, "crds/ has another copy")
	if before, known := lastWritten(step.Declared, step.Live.Object); known && len(step.merging.Before) == 0 {
		step.merging.Before = []object.Object{before}
	}
	return step
}

// restoreFolder decides about an object of crds/ that was written from this very copy, and may have been edited since.
func (f folderWriter) restoreFolder(step Step) Step {
	switch {
	case f.owns(step.Live.Object):
		// The chart's templates have it too.
		return step
	case step.Live.Whole() != nil:
		return f.repairer.patch(step)
	case f.Policy.CRDs.Upgrade == Never, !MayBeChanged(step.Live.Object, managed.Person):
		return step
	}
	// CRDs are large, so only now is it worth reading whole. The step is then decided again.
	return f.writer.update(step, "it may have been edited")
}

// hasCopy reports that a live object was written from the copy that crds/ has.
func hasCopy(o object.Object, live metav1.Object) bool {
	return live.GetAnnotations()[fromDigest] == object.Digest(o.Object)
}

func newer(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}

// removeFolder decides about an object of crds/ when the CRD policy asks for those to go.
func (r remover) removeFolder(step Step) Step {
	if !step.Live.exists() || step.Live.Object.GetAnnotations()[object.InstalledBy] != r.Release.String() {
		return step
	}
	return r.remove(step)
}

// FolderByNeed splits the steps for crds/ into the new CRDs that the Change creates instances of, and the rest.
func (c Change) FolderByNeed() (needed, rest []Step) {
	created := Objects(With(c.Steps(), Create))
	for _, step := range c.Folder {
		if step.Action == Create && step.Kind() == object.CRD && len(object.OfKind(created, object.DefinedKind(step.Object))) > 0 {
			needed = append(needed, step)
		} else {
			rest = append(rest, step)
		}
	}
	return needed, rest
}

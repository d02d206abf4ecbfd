package change

import (
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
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
	// Digests, if set, keeps the digest of each object by its key, since CRDs are large and are planned several times.
	Digests *sync.Map
}

func (f Folder) digest(o object.Object) string {
	if f.Digests == nil {
		return object.Digest(o.Object)
	}
	digest, _ := f.Digests.LoadOrStore(o.Key(), sync.OnceValue(func() string { return object.Digest(o.Object) }))
	return digest.(func() string)()
}

// PlanFolder returns the steps for crds/ alone, which a render has to know of.
func PlanFolder(request Request) []Step {
	p := &planner{Request: request}
	return p.steps(p.Folder.Objects, p.writeFolder)
}

// writeFolder decides about an object of crds/. None means that the cluster has this very copy.
func (p *planner) writeFolder(step Step) Step {
	digest := p.Folder.digest(step.Declared)
	step.Object = step.Declared.Annotated(map[string]string{
		fromChart: p.Folder.Chart, fromVersion: p.Folder.Version, fromDigest: digest,
		object.Adoptable: "true", object.InstalledBy: p.Release.String(), object.Stack: p.Stack,
	})
	upgrade := p.Policy.CRDs.Upgrade
	if !step.Live.present() {
		if step.Live.Promised && upgrade != Always {
			return step.kept("a dependency brings it")
		}
		return step.with(Create, "crds/ has it")
	}
	annotations := step.Live.Object.GetAnnotations()
	owner, foreign := p.otherOwner(step.Live.Object)
	switch chart := annotations[fromChart]; {
	case annotations[fromDigest] == digest:
		if chart == p.Folder.Chart && newer(p.Folder.Version, annotations[fromVersion]) {
			// No version in between may put its own copy back.
			step.Annotations = map[string]string{fromVersion: p.Folder.Version}
		}
		return step
	case upgrade == Never:
		return step.kept("crdPolicy.upgrade is never")
	case p.owns(step.Live.Object):
		// It has moved here from the chart's templates.
	case foreign && annotations[object.Adoptable] == "":
		return step.kept("release %s owns it", owner)
	case upgrade == Always, chart == "" && p.Policy.TakeOwnership:
	case chart == "":
		return step.kept("something else put it there (set takeOwnership to upgrade it)")
	case chart != p.Folder.Chart:
		return step.kept("the chart %s put it there", chart)
	case newer(annotations[fromVersion], p.Folder.Version):
		return step.kept("the newer version %s of this chart put it there", annotations[fromVersion])
	}
	return p.update(step, "crds/ has another copy")
}

func newer(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}

// removeFolder decides about an object of crds/ when the CRD policy asks for those to go.
func (p *planner) removeFolder(step Step) Step {
	if !step.Live.exists() || step.Live.Object.GetAnnotations()[object.InstalledBy] != p.Release.String() {
		return step
	}
	return p.remove(step)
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

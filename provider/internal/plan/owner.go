package plan

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

const (
	// attemptAnnotation, on a hook's object, is "namespace/release attempt". It says who made the object, and when.
	attemptAnnotation = "helmchain/hook-attempt"
	// shared takes its place on an object that was there before the hook. No release deletes that.
	shared = "shared"
)

// owns reports an object of the release's manifest.
func (x *index) owns(live metav1.Object) bool {
	owner, owned := object.OwnerOf(live)
	return owned && owner == x.Release
}

// holds is owns, and also reports an object of a stored manifest that has lost its marks, as to `kubectl replace`.
// A failed revision is no such proof, since it may never have written the object.
func (x *index) holds(key object.Key, live metav1.Object) bool {
	if _, marked := object.OwnerOf(live); marked {
		return x.owns(live)
	}
	installer := live.GetAnnotations()[object.InstalledBy]
	if IsHook(live) || installer != "" && installer != x.Release.String() {
		return false
	}
	return x.wasDeployed(key) && x.isRecorded()
}

// cameFromFolder reports an object that no manifest holds, and that the release's own crds/ put there.
func (x *index) cameFromFolder(live metav1.Object) bool {
	annotations := live.GetAnnotations()
	if _, owned := object.OwnerOf(live); owned || annotations[fromChart] == "" {
		return false
	}
	installer := annotations[object.InstalledBy]
	return installer == x.Release.String() || installer == x.Predecessor.String()
}

// sharedFolder reports an object of crds/ that another release of the same chart wrote first, so that this one never did.
// What may hold data stays the other's, since a destroy of this one would delete it.
func (x *index) sharedFolder(step Step) bool {
	_, owned := object.OwnerOf(step.Live.Object)
	chart := step.Live.Object.GetAnnotations()[fromChart]
	sameChart := chart != "" && chart == x.Folder.Chart
	return x.Operation == Upgrade && sameChart && !owned && !MayHoldData(step.Declared)
}

// wasDeployed reports an object that a revision in effect has, and that revision once succeeded.
func (x *index) wasDeployed(key object.Key) bool {
	for i, revision := range x.InEffect {
		if _, has := x.manifests[i][key]; has && revision.Deployed {
			return true
		}
	}
	return false
}

// otherOwner returns the release whose manifest has the object, unless that is this one.
func (x *index) otherOwner(live metav1.Object) (object.Release, bool) {
	owner, owned := object.OwnerOf(live)
	return owner, owned && owner != x.Release
}

// MadeByHook reports an object that a hook of the release created.
func MadeByHook(release object.Release, live metav1.Object) bool {
	_, owned := object.OwnerOf(live)
	return !owned && strings.HasPrefix(live.GetAnnotations()[attemptAnnotation], release.String()+" ")
}

// IsHook reports an object that some chart's hook created.
func IsHook(live metav1.Object) bool { return live.GetAnnotations()[object.HookAnnotation] != "" }

// MadeByHelmHook reports an object that the Helm CLI created for a hook. Nothing on it says for which release.
func MadeByHelmHook(live metav1.Object) bool {
	_, owned := object.OwnerOf(live)
	return !owned && IsHook(live) && live.GetAnnotations()[attemptAnnotation] == "" && managed.WrittenByHelm(live)
}

// isFree reports an object that a chart made and that no release holds, so that any may take it.
func (x *index) isFree(key object.Key, live metav1.Object) bool {
	owner, owned := object.OwnerOf(live)
	switch {
	case owned && owner == x.Predecessor && object.Kept(live):
		return true
	case !IsContainer(key.GroupKind):
		return false
	}
	return live.GetAnnotations()[object.Adoptable] != "" || !owned && managed.WrittenByHelm(live)
}

package apply

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Standing is how a live object relates to a release.
type Standing int

// The standings of an object.
const (
	// Own objects carry the release's name.
	Own Standing = iota
	// Free objects are CRDs and Namespaces that a chart made and that no release holds, and what the predecessor kept.
	Free
	// Foreign objects are anyone else's.
	Foreign
)

// StandingOf judges a live object of the given key. predecessor is the release that this one replaces, if any.
func StandingOf(release, predecessor object.Release, key object.Key, live metav1.Object) Standing {
	owner, owned := object.OwnerOf(live)
	shareable := key.GroupKind == object.CRD || key.GroupKind == object.Namespace
	switch {
	case owned && owner == release, !owned && hookOf(release, live):
		return Own
	case owned && owner == predecessor && object.Kept(live):
		return Free
	case shareable && live.GetAnnotations()[object.Adoptable] != "", shareable && !owned && writtenByHelm(live):
		return Free
	}
	return Foreign
}

func writtenByHelm(live metav1.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == object.FieldManager })
}

// Refusal says whose a foreign object is, and what to do about it.
func Refusal(live metav1.Object) string {
	if owner, owned := object.OwnerOf(live); owned {
		return fmt.Sprintf("belongs to release %s: remove it from one of the charts, or set takeOwnership to move it here", owner)
	}
	return "already exists and belongs to no release: delete it, or set takeOwnership to adopt it"
}

// earlierDeployer reports a field manager whose fields become ours on adoption, so that an upgrade can remove them.
func earlierDeployer(manager string) bool {
	return strings.HasPrefix(manager, "pulumi-kubernetes") || strings.HasPrefix(manager, "pulumi-resource-kubernetes")
}

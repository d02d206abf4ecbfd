package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
)

var minorAlone = regexp.MustCompile(`^v?\d+\.\d+$`)

// As returns the base as if its cluster ran another Kubernetes. It keeps its objects, its custom APIs and the optional
// APIs that are switched on, and what is read still comes from the cluster as it is.
func (b Base) As(kubeVersion string) (Base, error) {
	info, then, err := reportedVersion(kubeVersion)
	if err != nil {
		return b, err
	}
	_, now, err := reportedVersion(b.Version.GitVersion)
	if err != nil {
		return b, err
	}
	if !vendorSuffix.MatchString(info.GitVersion) {
		// The vendor stays, and its suffix decides about ranges such as >=1.25.0.
		info.GitVersion += vendorSuffix.FindString(b.Version.GitVersion)
	}
	if then != now || !minorAlone.MatchString(kubeVersion) {
		b.Version = info
	}

	apis := slices.DeleteFunc(slices.Collect(b.Catalog.All), func(api kube.API) bool { return isLost(api.GroupVersionKind, now, then) })
	before := b.Catalog.With(builtIn(now))
	for _, api := range builtIn(then) {
		if _, isOld := before.Find(api.GroupVersionKind); !isOld {
			apis = append(apis, api)
		}
	}
	b.assumed = kube.NewCatalog(apis)
	b.assumed.Down = b.Catalog.Down
	return b, nil
}

// IsAssumed reports a base that As has made.
func (b Base) IsAssumed() bool { return b.assumed != nil }

// HasRemoved reports a built-in API whose removal has come by the base's version.
func (b Base) HasRemoved(kind schema.GroupVersionKind) bool {
	life, _ := LifecycleOf(kind)
	_, minor, _ := reportedVersion(b.Version.GitVersion) // What is no version has removed nothing.
	return life.Removed > 0 && minor >= life.Removed
}

// served returns the APIs that charts and checks see.
func (b Base) served() *kube.Catalog { return cmp.Or(b.assumed, b.Catalog) }

// isLost reports an API that a cluster of one minor version serves, and that no cluster of another does.
func isLost(kind schema.GroupVersionKind, now, then int) bool {
	if life, known := LifecycleOf(kind); known {
		return life.spans(now) && !life.spans(then)
	}
	// The libraries forget an alpha or a beta some time after its removal.
	isPrerelease := strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta")
	isForgotten := isPrerelease && scheme.Scheme.IsGroupRegistered(kind.Group) && now < libraryMinor()
	return isForgotten && then > now
}

// Lifecycle is what Kubernetes' libraries say of a built-in API, in minor versions.
type Lifecycle struct {
	// Removed is 0 if no removal is planned.
	Introduced, Removed int
	// Replacement may be empty.
	Replacement schema.GroupVersionKind
}

// LifecycleOf reports whether the libraries know the API.
func LifecycleOf(kind schema.GroupVersionKind) (life Lifecycle, known bool) {
	example, err := scheme.Scheme.New(kind)
	if err != nil {
		return life, false
	}
	if api, ok := example.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, life.Introduced = api.APILifecycleIntroduced()
	}
	if api, ok := example.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, life.Removed = api.APILifecycleRemoved()
	}
	if api, ok := example.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		life.Replacement = api.APILifecycleReplacement()
	}
	return life, true
}

func (l Lifecycle) spans(minor int) bool {
	return minor >= l.Introduced && (l.Removed == 0 || minor < l.Removed)
}

// IsNewerThanLibraries reports a version of which they can know only the removals that were planned ahead.
func IsNewerThanLibraries(kubeVersion string) bool {
	_, minor, _ := reportedVersion(kubeVersion) // What is no version is not newer.
	return minor > libraryMinor()
}

func libraryMinor() int {
	_, minor, _ := reportedVersion(LibraryVersion) // It is a constant.
	return minor
}

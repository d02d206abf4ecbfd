package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Annotations that say which crds/ folder an object came from.
const (
	fromChart   = "helmchain/chart"
	fromVersion = "helmchain/chart-version"
	fromDigest  = "helmchain/digest"
)

// The values of a CRDPolicy, besides its defaults.
const (
	Never  = "never"
	Always = "always"
)

// CRDPolicy says when CRDs are upgraded and deleted.
type CRDPolicy struct {
	Upgrade string `json:"upgrade"`
	Delete  string `json:"delete"`
}

// Folder is the contents of a chart's crds/ folders.
type Folder struct {
	Release        object.Release
	Chart, Version string
	Objects        []object.Object
}

// Keeps decides whether a live object stays as it is, in place of the folder's copy. A reason is worth telling the user.
func (f Folder) Keeps(o object.Object, live metav1.Object, settings Settings) (keeps bool, reason string) {
	annotations := live.GetAnnotations()
	owner, owned := object.OwnerOf(live)
	switch chart := annotations[fromChart]; {
	case annotations[fromDigest] == object.Digest(o.Object), settings.CRDs.Upgrade == Never:
		return true, ""
	case owned && owner == f.Release:
		// It has moved here from the chart's templates.
		return false, ""
	case owned && annotations[object.Adoptable] == "":
		return true, "release " + owner.String() + " owns it"
	case settings.CRDs.Upgrade == Always, chart == "" && settings.TakeOwnership:
		return false, ""
	case chart == "":
		return true, "something else put it there (set takeOwnership to upgrade it)"
	case chart != f.Chart:
		return true, "the chart " + chart + " put it there"
	case newer(annotations[fromVersion], f.Version):
		return true, "the newer version " + annotations[fromVersion] + " of this chart put it there"
	}
	return false, ""
}

func newer(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}

// ApplyFolder writes crds/, and waits until its kinds are served.
func (a *Applier) ApplyFolder(ctx context.Context, folder Folder) error {
	if len(folder.Objects) == 0 {
		return nil
	}
	report.Status(ctx, "applying crds/")
	heads, err := a.Cluster.SurveyHeads(ctx, folder.Objects)
	if err != nil {
		return err
	}
	written := make([]object.Object, len(folder.Objects))
	if err := kube.Each(ctx, folder.Objects, func(i int, o object.Object) error {
		live := heads.Live[o.Key()]
		return a.persist(ctx, "applying", o, &live, func() error {
			if live != nil {
				if keeps, _ := folder.Keeps(o, live, a.Settings); keeps {
					return a.noteVersion(ctx, folder, o, live)
				}
			}
			written[i] = o
			_, err := a.write(ctx, o.Annotated(map[string]string{
				fromChart: folder.Chart, fromVersion: folder.Version, fromDigest: object.Digest(o.Object),
				object.Adoptable: "true", object.InstalledBy: a.Release.String(), object.Stack: a.Stack,
			}), object.Object{}, live)
			return err
		})
	}); err != nil {
		return err
	}
	for i, o := range folder.Objects {
		if written[i].Unstructured == nil {
			if written[i], err = a.unlessServed(ctx, o); err != nil {
				return err
			}
		}
	}
	return a.established(ctx, slices.DeleteFunc(written, func(o object.Object) bool { return o.Unstructured == nil }))
}

// noteVersion records that a newer chart has the same CRD, so that no version in between puts its own copy back.
func (a *Applier) noteVersion(ctx context.Context, folder Folder, o object.Object, live *Head) error {
	if live.Annotations[fromChart] != folder.Chart || live.Annotations[fromDigest] != object.Digest(o.Object) ||
		!newer(folder.Version, live.Annotations[fromVersion]) {
		return nil
	}
	return a.annotate(ctx, o, map[string]string{fromVersion: folder.Version})
}

// unlessServed returns the live form of a CRD that we left alone, if its kind is not served yet:
// another release may have only just created it, with versions other than ours.
func (a *Applier) unlessServed(ctx context.Context, crd object.Object) (object.Object, error) {
	catalog, err := a.Cluster.Catalog(ctx)
	if err != nil || crd.Kind() != object.CRD || len(catalog.Versions(object.DefinedKind(crd))) > 0 {
		return object.Object{}, err
	}
	live, err := a.Cluster.Get(ctx, crd.Key(), "v1")
	return object.Object{Unstructured: live}, err
}

// established waits until the CRDs among objects are Established and in discovery.
func (a *Applier) established(ctx context.Context, objects []object.Object) error {
	crds := object.OfKind(objects, object.CRD)
	return a.wait("establishing CRDs", "ready").APIs(ctx, model.APINames(crds), func() error {
		return kube.Each(ctx, crds, func(_ int, crd object.Object) error {
			live, err := a.Cluster.Get(ctx, crd.Key(), "v1")
			if err != nil || live == nil {
				return err
			}
			if names := object.Condition(live.Object, "NamesAccepted"); names["status"] == "False" {
				return fmt.Errorf("%s can't be established: %v", crd.Key(), names["message"])
			}
			return nil
		})
	})
}

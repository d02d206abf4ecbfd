package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Drifted is an object that no longer matches the manifest.
type Drifted struct {
	object.Object
	// Paths is empty if the object was deleted.
	Paths []string
}

// String names fields but never their values, so it is safe in plain state.
func (d Drifted) String() string {
	if len(d.Paths) == 0 {
		return d.Key().String() + " was deleted"
	}
	return fmt.Sprintf("%s changed at %s", d.Key(), report.Some(d.Paths, 5))
}

// Drift compares the cluster with a manifest. Objects that can't be read are left out, with a warning.
func (a *Applier) Drift(ctx context.Context, objects []object.Object) ([]Drifted, error) {
	survey, err := a.Cluster.Survey(ctx, objects)
	if err != nil {
		return nil, err
	}
	if err := survey.Err(); err != nil {
		report.Warn(ctx, "%d objects were not checked for drift: %v", len(survey.Unread), err)
	}
	var drifted []Drifted
	for _, o := range objects {
		switch live := survey.Live[o.Key()]; {
		case survey.Unread[o.Key()] != nil:
		case live == nil || live.GetDeletionTimestamp() != nil:
			if !a.IgnoreDrift.Exempt(o.Key(), "") && !expires(o) {
				drifted = append(drifted, Drifted{Object: o})
			}
		case live.GetAPIVersion() == o.GetAPIVersion() && !a.lost(live):
			if paths, _ := a.compare(o, live); len(paths) > 0 {
				drifted = append(drifted, Drifted{Object: o, Paths: paths})
			}
		}
	}
	return drifted, nil
}

// expires reports a Job that deletes itself when it is done.
func expires(o object.Object) bool {
	return o.Kind() == object.Job && object.Field[any](o.Object, "spec", "ttlSecondsAfterFinished") != nil
}

// lost reports an object that another release has taken over.
func (a *Applier) lost(live *unstructured.Unstructured) bool {
	owner, owned := object.OwnerOf(live)
	return owned && owner != a.Release
}

func (a *Applier) compare(o object.Object, live *unstructured.Unstructured) ([]string, map[string]any) {
	// With our labels and annotations, so that an object which was replaced without them becomes ours again.
	return drift.Find(a.Release.Stamp(o), live, func(path string) bool {
		return slices.Contains(a.Dropped[o.Key().ID()], path) || a.IgnoreDrift.Exempt(o.Key(), path)
	})
}

// Repair recreates the deleted objects, and patches the edited ones at the drifted fields alone.
func (a *Applier) Repair(ctx context.Context, drifted []Drifted) error {
	var deleted, edited []object.Object
	for _, d := range drifted {
		if len(d.Paths) == 0 {
			deleted = append(deleted, d.Object)
		} else {
			edited = append(edited, d.Object)
		}
	}
	// Edits go first, since a recreated object may need one of them put right.
	if err := kube.Each(ctx, edited, func(_ int, o object.Object) error {
		if err := a.retry(ctx, o.Key(), func(bool) error { return a.patchDrift(ctx, o) }); err != nil {
			return fmt.Errorf("repairing %s: %w", o.Key(), err)
		}
		return nil
	}); err != nil {
		return err
	}
	if err := a.Apply(ctx, Change{Objects: deleted}); err != nil {
		return err
	}
	return a.Await(ctx, slices.Concat(edited, deleted))
}

func (a *Applier) patchDrift(ctx context.Context, o object.Object) error {
	resource, api, err := a.resource(ctx, o)
	if err != nil {
		return err
	}
	live, err := a.Cluster.Get(ctx, o.Key(), api.Version)
	if err != nil || live == nil {
		return err
	}
	_, repaired := a.compare(o, live)
	wanted, err := json.Marshal(repaired)
	if err != nil {
		return err
	}
	// Left out here, the resourceVersion lands in the patch and guards the lists that it replaces.
	live = live.DeepCopy()
	live.SetResourceVersion("")
	current, err := json.Marshal(live.Object)
	if err != nil {
		return err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(current, wanted, current)
	if err == nil {
		err = mergePatch(ctx, resource, o.GetName(), json.RawMessage(patch))
	}
	if apierrors.IsInvalid(err) {
		// An added field may exclude the one that we put back, as valueFrom does value. This replaces whole lists.
		return mergePatch(ctx, resource, o.GetName(), object.AsStored(o).Object)
	}
	return err
}

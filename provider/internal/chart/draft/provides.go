package draft

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// templatedCRDs returns those of the manifest and of the hooks, with any placeholder.
func templatedCRDs(d *Draft) []object.Object {
	if d.Record == nil {
		return nil
	}
	return object.OfKind(slices.Concat(d.unknownCRDs, d.Record.All()), object.CRD)
}

// Model is the cluster as the chart's own objects will meet it.
func (d *Draft) Model() *model.Model {
	return d.FolderModel.With(model.FromCRDs("the chart", templatedCRDs(d)))
}

// Provides summarises the chart's CRDs, and lists the APIs of its APIServices.
func Provides(folder, objects []object.Object) (crds []model.CRD, apis []string) {
	crds = []model.CRD{}
	apis = []string{}
	index := object.Index(slices.Concat(folder, objects))
	for _, key := range slices.SortedFunc(maps.Keys(index), object.Compare) {
		switch o := index[key]; key.GroupKind {
		case object.CRD:
			crds = append(crds, model.Summarize(o.Unstructured))
		case object.APIService:
			apis = append(apis, object.Field[string](o.Object, "spec", "group")+"/"+object.Field[string](o.Object, "spec", "version"))
		}
	}
	return crds, apis
}

// Provides is what the draft's dependents can count on, whatever its unknown inputs turn out to be.
func (d *Draft) Provides() ([]model.CRD, []string) {
	objects := d.unknownCRDs
	if d.Record != nil {
		objects = slices.Concat(d.unknownCRDs, d.Record.All())
	}
	crds, apis := Provides(slices.Concat(d.Promise.CRDs, d.Folder.Objects), objects)
	return crds, append(apis, d.Promise.APIs...)
}

// Snapshot returns the draft's objects as the cluster will hold them.
func (d *Draft) Snapshot(ctx context.Context) model.Snapshot {
	snapshot := model.Snapshot{}
	var manifest map[object.Key]object.Object
	if d.Record != nil {
		manifest = object.Index(d.Record.Objects)
	}
	for _, o := range slices.Concat(d.Promise.CRDs, ownFolder(d.FolderSteps), templatedCRDs(d)) {
		if _, isAddedBelow := manifest[o.Key()]; !isAddedBelow {
			snapshot.Add(o.Unstructured)
		}
	}
	for _, o := range object.OfKind(declared(plan.With(d.FolderSteps, plan.Keep)), object.CRD) {
		// Without it, dependents say that they could not check its instances.
		if theirs, _ := d.FolderModel.Definition(ctx, object.DefinedKind(o)); theirs != nil {
			snapshot.Add(theirs)
		}
	}
	if d.Record != nil {
		for _, hook := range slices.Concat(d.Hooks("pre-"), d.Hooks("post-")) {
			if !hook.Runs() && !hook.Deletes(object.OnSuccess) {
				snapshot.Add(hook.Unstructured)
			}
		}
		for _, o := range d.Record.Objects {
			snapshot.Add(d.Input.Release.Stamp(o).Unstructured)
		}
	}
	if d.Input.Policy.CreateNamespace {
		snapshot.AddNamespace(d.Input.Release)
	}
	return snapshot
}

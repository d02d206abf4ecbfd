package draft

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Folder reads the crds/ folders of the chart and its enabled sub-charts. It runs no template.
func (in Input) Folder(scopes object.Scopes) (plan.Folder, error) {
	d := &Draft{Input: in}
	err := d.loadFolder(scopes)
	return d.Folder, err
}

func (d *Draft) loadFolder(scopes object.Scopes) (err error) {
	d.Folder = plan.Folder{Chart: d.Input.Chart.Name, Version: d.Input.Chart.Version, Digests: &sync.Map{}}
	if d.Input.SkipCRDs {
		return nil
	}
	if d.prepared, err = d.Input.prepare(variant{standIn: absent{}}); err == nil {
		d.Folder.Objects, err = d.prepared.CRDs()
	}
	object.Place(d.Folder.Objects, d.Input.Release.Namespace, scopes.With(d.Folder.Objects))
	return err
}

// planFolder lays crds/ over the model, since Helm installs it before it renders.
func (d *Draft) planFolder(ctx context.Context) (err error) {
	m := d.at.Model
	d.FolderModel = m
	if err = d.loadFolder(m.APIs.Scope); err != nil || len(d.Folder.Objects) == 0 {
		return err
	}
	d.FolderLive = live.Objects{}
	if !m.Offline() {
		if d.FolderLive, err = live.Heads(ctx, m.Cluster, d.Folder.Objects); err != nil {
			return err
		}
	}
	for _, o := range d.Folder.Objects {
		entry, kind := d.FolderLive[o.Key()], object.DefinedKind(o)
		entry.Promised = len(m.APIs.Versions(kind)) > 0 && m.Declared(kind)
		d.FolderLive[o.Key()] = entry
	}
	d.FolderSteps = plan.PlanFolder(plan.Request{Release: d.Input.Release, Stack: d.Input.Stack, Policy: d.Input.Policy, Folder: d.Folder, Live: d.FolderLive})
	own := object.OfKind(d.ownFolder(), object.CRD)
	d.at.Model = m.With(model.FromCRDs("crds/", own))
	d.FolderModel = d.at.Model
	return nil
}

// ownFolder returns the objects of crds/ that the cluster will hold as the chart has them.
func (d *Draft) ownFolder() []object.Object {
	return d.fromFolder(plan.None, plan.Create, plan.Update)
}

func (d *Draft) fromFolder(actions ...plan.Action) (objects []object.Object) {
	for _, step := range plan.With(d.FolderSteps, actions...) {
		objects = append(objects, step.Declared)
	}
	return objects
}

// crds returns the CRDs of the templates and of the hooks.
func (d *Draft) crds() []object.Object {
	if d.Record == nil {
		return nil
	}
	return object.OfKind(slices.Concat(d.maybe, d.Record.All()), object.CRD)
}

// Model is the cluster as the chart's own objects will meet it.
func (d *Draft) Model() *model.Model { return d.at.Model.With(model.FromCRDs("the chart", d.crds())) }

// Provides summarises the chart's CRDs, and lists the APIs of its APIServices.
func Provides(folder, objects []object.Object) (crds []model.CRD, apis []string) {
	crds, apis = []model.CRD{}, []string{}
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
	objects := d.maybe
	if d.Record != nil {
		objects = slices.Concat(d.maybe, d.Record.All())
	}
	crds, apis := Provides(slices.Concat(d.Promise.CRDs, d.Folder.Objects), objects)
	return crds, append(apis, d.Promise.APIs...)
}

// Snapshot returns the draft's objects as the cluster will hold them.
func (d *Draft) Snapshot(ctx context.Context) model.Snapshot {
	snapshot := model.Snapshot{}
	for _, o := range slices.Concat(d.Promise.CRDs, d.ownFolder(), d.crds()) {
		snapshot.Add(o.Unstructured)
	}
	for _, o := range object.OfKind(d.fromFolder(plan.Keep), object.CRD) {
		// Without it, dependents say that they could not check its instances.
		if theirs, _ := d.at.Model.Definition(ctx, object.DefinedKind(o)); theirs != nil {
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

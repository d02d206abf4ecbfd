package draft

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Folder reads the crds/ folders of the chart and its enabled sub-charts. It runs no template.
func (in Input) Folder(scopes object.Scopes) (plan.Folder, error) {
	d := &Draft{in: in}
	err := d.loadFolder(scopes)
	return d.Folder, err
}

func (d *Draft) loadFolder(scopes object.Scopes) (err error) {
	d.Folder = plan.Folder{Chart: d.in.Chart.Name, Version: d.in.Chart.Version, Digests: &sync.Map{}}
	if d.in.SkipCRDs {
		return nil
	}
	if d.prepared, err = d.in.prepare(variant{standIn: absent{}}); err == nil {
		d.Folder.Objects, err = d.prepared.CRDs()
	}
	object.Place(d.Folder.Objects, d.in.Release.Namespace, scopes.With(d.Folder.Objects))
	return err
}

// planFolder lays crds/ over the model, since Helm installs it before it renders.
func (d *Draft) planFolder(ctx context.Context) (err error) {
	m := d.at.Model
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
	d.folder = plan.PlanFolder(plan.Request{Release: d.in.Release, Stack: d.in.Stack, Policy: d.in.Policy, Folder: d.Folder, Live: d.FolderLive})
	own := object.OfKind(d.ownFolder(), object.CRD)
	d.at.Model = m.With(model.FromCRDs("crds/", own))
	d.ownSchemas = map[schema.GroupKind]*validate.Schema{}
	for _, crd := range own {
		// A CRD with no versions has a fault of its own.
		d.ownSchemas[object.DefinedKind(crd)], _ = validate.NewSchema(crd.Unstructured)
	}
	return nil
}

// Expect gets ready to check objects like these, if crds/ has their kinds. It may run beside Render.
func (d *Draft) Expect(objects []object.Object) {
	for _, o := range objects {
		if own := d.ownSchemas[o.Kind()]; own != nil {
			own.Prepare(o.GroupVersionKind().Version)
		}
	}
}

// FolderSteps returns steps for crds/ with the whole live objects that Check has read.
func (d *Draft) FolderSteps(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if at := slices.IndexFunc(d.wholeFolder, func(whole plan.Step) bool { return whole.Key() == step.Key() }); at >= 0 {
			steps[i] = d.wholeFolder[at]
		}
	}
	return steps
}

// AsStored returns an object as the API server will store it, as far as Check has found its schema.
func (d *Draft) AsStored(o object.Object) object.Object {
	if custom := d.schemas[o.Kind()]; custom != nil {
		return custom.Defaulted(o)
	}
	return validate.Normalized(o)
}

// ownFolder returns the objects of crds/ that the cluster will hold as the chart has them.
func (d *Draft) ownFolder() []object.Object {
	return d.fromFolder(plan.None, plan.Create, plan.Update)
}

func (d *Draft) fromFolder(actions ...plan.Action) (objects []object.Object) {
	for _, step := range plan.With(d.folder, actions...) {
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

// APIs are those that the cluster will serve once the chart's CRDs are written.
func (d *Draft) APIs() *kube.Catalog { return d.Model().APIs }

// Schemas gives those of custom kinds, as the chart's own objects will meet them.
func (d *Draft) Schemas(ctx context.Context) func(schema.GroupKind) *validate.Schema {
	return SchemasIn(ctx, d.Model)
}

// SchemasIn reads the schema of a custom kind when it is first asked for. That is nil if its CRD can't be had.
func SchemasIn(ctx context.Context, cluster func() *model.Model) func(schema.GroupKind) *validate.Schema {
	var known sync.Map
	return func(kind schema.GroupKind) *validate.Schema {
		read, _ := known.LoadOrStore(kind, sync.OnceValue(func() *validate.Schema {
			// The checks report what is wrong with it, and the API server judges the write in any case.
			crd, _ := cluster().Definition(ctx, kind)
			found, _ := validate.NewSchema(crd)
			return found
		}))
		return read.(func() *validate.Schema)()
	}
}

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
		for _, hook := range slices.Concat(d.hooksOf("pre-"), d.hooksOf("post-")) {
			if !hook.Runs() && !hook.Deletes(object.OnSuccess) {
				snapshot.Add(hook.Unstructured)
			}
		}
		for _, o := range d.Record.Objects {
			snapshot.Add(d.in.Release.Stamp(o).Unstructured)
		}
	}
	if d.in.Policy.CreateNamespace {
		snapshot.AddNamespace(d.in.Release)
	}
	return snapshot
}

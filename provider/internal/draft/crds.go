package draft

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// folderPlan sorts the objects of crds/ by what will happen to them.
type folderPlan struct {
	// added and upgraded will be written, and current are already in the cluster as they are here.
	added, upgraded, current []object.Object
	// yielded are left as someone else has them, for the given reasons.
	yielded map[object.Key]string
}

// Folder reads the crds/ folders of the chart and its enabled sub-charts. It runs no template.
func (in Input) Folder(scopes object.Scopes) (apply.Folder, error) {
	folder := apply.Folder{Release: in.Release, Chart: in.Chart.Name, Version: in.Chart.Version}
	if in.SkipCRDs {
		return folder, nil
	}
	chart, err := in.prepare(variant{standIn: absent{}})
	if err == nil {
		folder.Objects, err = chart.CRDs()
	}
	object.Place(folder.Objects, in.Release.Namespace, scopes.With(folder.Objects))
	return folder, err
}

// planFolder lays crds/ over the model, since Helm installs it before it renders.
func (d *Draft) planFolder(ctx context.Context) (err error) {
	m := d.scene.Model
	if d.Folder, err = d.in.Folder(m.APIs.Scope); err != nil || len(d.Folder.Objects) == 0 {
		return err
	}
	heads, err := d.folderHeads(ctx)
	if err != nil {
		return err
	}
	d.folder.yielded = map[object.Key]string{}
	for _, o := range d.Folder.Objects {
		live, kind := heads[o.Key()], object.DefinedKind(o)
		if live == nil {
			if len(m.APIs.Versions(kind)) > 0 && m.Declared(kind) && d.in.Settings.CRDs.Upgrade != apply.Always {
				d.folder.yielded[o.Key()] = "a dependency brings it"
			} else {
				d.folder.added = append(d.folder.added, o)
			}
			continue
		}
		switch keeps, reason := d.Folder.Keeps(o, live, d.in.Settings); {
		case !keeps:
			d.folder.upgraded = append(d.folder.upgraded, o)
		case reason != "" || d.in.Settings.CRDs.Upgrade == apply.Never:
			d.folder.yielded[o.Key()] = cmp.Or(reason, "crdPolicy.upgrade is never")
		default:
			d.folder.current = append(d.folder.current, o)
		}
	}
	d.scene.Model = m.With(model.FromCRDs("crds/", object.OfKind(d.folder.ours(), object.CRD)))
	return nil
}

func (p folderPlan) ours() []object.Object { return slices.Concat(p.added, p.upgraded, p.current) }

func (d *Draft) folderHeads(ctx context.Context) (map[object.Key]*apply.Head, error) {
	if d.scene.Model.Offline() {
		return nil, nil
	}
	heads, err := d.scene.Model.Cluster.SurveyHeads(ctx, d.Folder.Objects)
	return heads.Live, err
}

// FolderChanges words what will happen to crds/. known holds the IDs that an earlier update wrote.
func (d *Draft) FolderChanges(known []string) []string {
	var lines []string
	for _, o := range d.folder.added {
		// Without a cluster to ask, it can only be taken to be there still.
		if _, served := d.scene.Model.Catalog.Scope(object.DefinedKind(o)); !served && (!d.scene.Model.Offline() || !slices.Contains(known, o.Key().ID())) {
			lines = append(lines, "+ "+o.Key().String()+" (crds/)")
		}
	}
	for _, o := range d.folder.upgraded {
		lines = append(lines, "~ "+o.Key().String()+" (crds/)")
	}
	return append(lines, d.Yielded()...)
}

// Yielded words which objects of crds/ are left as they are, and why.
func (d *Draft) Yielded() []string {
	var lines []string
	for _, key := range slices.SortedFunc(maps.Keys(d.folder.yielded), object.Compare) {
		lines = append(lines, "= "+key.String()+" (crds/) is left as it is: "+d.folder.yielded[key])
	}
	return lines
}

// crds returns the CRDs of the templates and of the hooks.
func (d *Draft) crds() []object.Object {
	if d.Record == nil {
		return nil
	}
	return object.OfKind(slices.Concat(d.maybe, d.Record.All()), object.CRD)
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
	if d.Record == nil {
		return Provides(d.Folder.Objects, nil)
	}
	return Provides(d.Folder.Objects, slices.Concat(d.maybe, d.Record.All()))
}

// Snapshot returns the draft's objects as the cluster will hold them.
func (d *Draft) Snapshot(ctx context.Context) model.Snapshot {
	snapshot := model.Snapshot{}
	for _, o := range slices.Concat(d.folder.ours(), d.crds()) {
		snapshot.Add(o.Unstructured)
	}
	for _, o := range d.Folder.Objects {
		if _, yielded := d.folder.yielded[o.Key()]; yielded && o.Kind() == object.CRD {
			// Without it, dependents say that they could not check its instances.
			if theirs, _ := d.scene.Model.Definition(ctx, object.DefinedKind(o)); theirs != nil {
				snapshot.Add(theirs)
			}
		}
	}
	if d.Record != nil {
		for _, o := range d.Record.Objects {
			snapshot.Add(d.in.Release.Stamp(o).Unstructured)
		}
	}
	return snapshot
}

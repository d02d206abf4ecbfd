package draft

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Folder reads the crds/ folders of the chart and its enabled sub-charts. It runs no template.
func (in Input) Folder(scopes object.Scopes) (plan.Folder, error) {
	folder := plan.Folder{Chart: in.Chart.Name, Version: in.Chart.Version}
	if in.SkipCRDs {
		return folder, nil
	}
	chart, err := in.prepare(variant{placeholder: absent{}})
	if err != nil {
		return folder, err
	}
	folder.Objects, err = chart.CRDs()
	object.Place(folder.Objects, in.Release.Namespace, scopes.With(folder.Objects))
	return folder, err
}

// folderLive returns what the cluster holds, or a dependency is about to bring, under the names in crds/.
func folderLive(ctx context.Context, m *model.Model, folder plan.Folder) (found live.Objects, err error) {
	found = live.Objects{}
	if !m.Offline() {
		if found, err = live.Heads(ctx, m.Cluster, folder.Objects); err != nil {
			return nil, err
		}
	}
	for _, o := range folder.Objects {
		kind := object.DefinedKind(o)
		entry := found[o.Key()]
		entry.Promised = len(m.APIs.Versions(kind)) > 0 && m.Declared(kind)
		found[o.Key()] = entry
	}
	return found, nil
}

// ownFolder returns the objects of crds/ that the cluster will hold as the chart has them.
func ownFolder(steps []plan.Step) []object.Object {
	return declared(plan.With(steps, plan.None, plan.Create, plan.Update))
}

func declared(steps []plan.Step) (objects []object.Object) {
	for _, step := range steps {
		objects = append(objects, step.Declared)
	}
	return objects
}

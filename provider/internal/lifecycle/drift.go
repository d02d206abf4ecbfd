package lifecycle

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/values"
)

// deployedFolder returns the crds/ of the prior state. No record holds it, so its objects are only names, unless the
// metadata of one shows that it may have been changed. Then the chart is fetched.
func (t *Task) deployedFolder(ctx context.Context, deployed Deployed) (change.Folder, error) {
	names := change.Folder{Objects: object.Stubs(t.Prior.Folder)}
	if len(names.Objects) == 0 {
		return names, nil
	}
	heads, err := live.Heads(ctx, t.Cluster, names.Objects)
	suspects := slices.DeleteFunc(object.Keys(names.Objects), func(key object.Key) bool {
		return !change.MayBeChanged(heads[key].Object, ^managed.Helm)
	})
	if err != nil || len(suspects) == 0 {
		return names, err
	}
	folder, err := t.readFolder(ctx, deployed)
	if err != nil {
		report.Warn(ctx, "not checked for drift: %s, since the deployed chart can't be read: %v", report.Some(suspects, 5), err)
		return names, context.Cause(ctx)
	}
	// A chart in a folder may have been edited since.
	copies := object.Index(folder.Objects)
	for i, stub := range names.Objects {
		if o, has := copies[stub.Key()]; has {
			names.Objects[i] = o
		}
	}
	folder.Objects = names.Objects
	return folder, nil
}

func (t *Task) readFolder(ctx context.Context, deployed Deployed) (change.Folder, error) {
	in, err := deployed(ctx)
	if err != nil {
		return change.Folder{}, err
	}
	// The values say which sub-charts are enabled.
	stored, err := values.Parse(values.File{Data: t.Prior.Inputs.Values})
	if err != nil {
		return change.Folder{}, err
	}
	in.Values.Layers, in.Release = []map[string]any{stored}, t.Release
	catalog, err := t.Cluster.Catalog(ctx)
	if err != nil {
		return change.Folder{}, err
	}
	return in.Folder(catalog.Scope)
}

// liveSchemas gives those of the custom kinds as the cluster has them now.
func (t *Task) liveSchemas(ctx context.Context) func(schema.GroupKind) *validate.Schema {
	if t.Cluster == nil {
		return nil
	}
	catalog, err := t.Cluster.Catalog(ctx)
	if err != nil {
		// The next read fails too, and says why.
		return nil
	}
	return draft.SchemasIn(ctx, func() *model.Model { return model.New(model.Live(t.Cluster, catalog), nil) })
}

// sayLeft tells the user of the changes that no update will put back.
func sayLeft(ctx context.Context, repair change.Change) {
	byPeople, byControllers := repair.Left()
	if len(byPeople) > 0 {
		report.Warn(ctx, "changed by hand, and left as it is (put it in the chart, or list it in ignoreDrift):%s", report.Lines(byPeople))
	}
	if len(byControllers) > 0 {
		report.Info(ctx, "changed by controllers, and left as it is:%s", report.Lines(byControllers))
	}
}

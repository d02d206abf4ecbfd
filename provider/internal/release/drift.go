package release

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// deployedFolder returns the crds/ of the prior state. No record holds it, so its objects are only names, unless the
// metadata of one shows that it may have been changed. Then the chart is fetched.
func (t *Task) deployedFolder(ctx context.Context, deployed Deployed) (plan.Folder, error) {
	names := plan.Folder{Objects: object.Stubs(t.Prior.Folder)}
	if len(names.Objects) == 0 {
		return names, nil
	}
	heads, err := live.Heads(ctx, t.Cluster, names.Objects)
	suspects := slices.DeleteFunc(object.Keys(names.Objects), func(key object.Key) bool {
		return !plan.MayBeChanged(heads[key].Object, ^managed.Helm)
	})
	if err != nil || len(suspects) == 0 {
		return names, err
	}
	folder, err := t.readFolder(ctx, deployed)
	if err != nil {
		log.Warn(ctx, "not checked for drift: %s, since the deployed chart can't be read: %v", log.Some(suspects, 5), err)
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

func (t *Task) readFolder(ctx context.Context, deployed Deployed) (plan.Folder, error) {
	in, err := deployed(ctx)
	if err != nil {
		return plan.Folder{}, err
	}
	// The values say which sub-charts are enabled.
	stored, err := values.Parse(values.File{Data: t.Prior.Inputs.Values})
	if err != nil {
		return plan.Folder{}, err
	}
	in.Values.Layers, in.Release = []map[string]any{stored}, t.Release
	catalog, err := t.Cluster.Catalog(ctx)
	if err != nil {
		return plan.Folder{}, err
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
	return check.Schemas(ctx, model.New(model.Live(t.Cluster, catalog), nil))
}

// sayLeft tells the user of the changes that no update will put back.
func sayLeft(ctx context.Context, repair plan.Change) {
	byPeople, byControllers := repair.Left()
	if len(byPeople) > 0 {
		log.Warn(ctx, "changed by hand, and left as it is (put it in the chart, or list it in ignoreDrift):%s", log.Lines(byPeople))
	}
	if len(byControllers) > 0 {
		log.Info(ctx, "changed by controllers, and left as it is:%s", log.Lines(byControllers))
	}
}

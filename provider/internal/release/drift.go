package release

import (
	"context"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// deployedFolder returns the crds/ of the prior state. No record holds it, so its objects are only names, unless the
// metadata of one shows that it may have been changed. Then the chart is fetched.
func deployedFolder(ctx context.Context, s Spec) (plan.Folder, error) {
	names := plan.Folder{Objects: object.Stubs(s.Prior.Folder)}
	if len(names.Objects) == 0 {
		return names, nil
	}
	heads, err := live.Heads(ctx, s.Cluster.Client, names.Objects)
	suspects := slices.DeleteFunc(object.Keys(names.Objects), func(key object.Key) bool {
		return !plan.MayBeChanged(heads[key].Object, ^managed.Helm)
	})
	if err != nil || len(suspects) == 0 {
		return names, err
	}
	var folder plan.Folder
	in, err := deployedInput(ctx, s)
	if err == nil {
		folder, err = readFolder(ctx, s, in)
	}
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

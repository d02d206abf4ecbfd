package check

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/crdcache"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Release is what the checks read.
type Release struct {
	// Draft is nil for a repair or an uninstall, which get only the checks that need no render.
	Draft *draft.Draft
	// Change is what would be written.
	Change plan.Change
	// Model is the cluster at the release's turn. A draft brings its own, and a Change that is offline or does nothing needs none.
	Model   *model.Model
	Preview bool
	// Final says of a preview that no other resource has its turn before this one, so that what is missing now stays missing,
	// and that the update has these very credentials.
	Final bool
	// Recheck judges the objects that stay as they are too, as if they were written and their pods replaced.
	Recheck bool

	// Before is the deployed manifest, if it could be read. Digests has its objects' digests, by ID, in any case.
	Before  []object.Object
	Digests map[string]string
	// EarlierCharts, if the chart changes, yields the deployed one: as its record has it, which is without sub-charts, and
	// then from its source.
	EarlierCharts iter.Seq[*engine.Chart]
	// HooksBefore holds the deployed hooks, if they could be read.
	HooksBefore []object.Hook
	// Preceding holds the steps of an uninstall that comes first.
	Preceding []plan.Step

	// Records is the API of the release's records, and RecordVerbs what the change does to them beyond reading.
	Records     kube.API
	RecordVerbs []string
	// Placeholder stands for the object that will hold the new revision's record, if there is a new revision.
	Placeholder object.Object

	Waits        ready.Policy
	SkipChecks   []validate.Check
	Strict       validate.Strict
	ServerDryRun bool
	// Races, if set, finds the Charts whose APIs change what a draft renders, and that it doesn't depend on.
	Races  func(context.Context, *draft.Draft) []validate.Fault
	Images Images
	// Cache, if set, keeps verdicts on CRDs for later runs.
	Cache crdcache.Store
}

// Prepared is a release with what several checks share. They read it, and never change it.
// Beyond the Release, it is filled in only if there is a draft.
type Prepared struct {
	Release
	// Timeline has each object at its turn, and the cluster as it is by then.
	Timeline *timeline.Timeline
	// Server is what the API server will make of each write.
	Server *apiserver.Outcome
	// Access gives what the chart's own accounts may do.
	Access func() access.Rights
	// Folder has the steps that write crds/, planned by the whole of what they change.
	Folder []plan.Step
	// Unread holds the live objects that are to be written, and could not be read.
	Unread []object.Key
}

func prepare(ctx context.Context, r Release) (*Prepared, error) {
	if r.Draft == nil {
		return &Prepared{Release: r}, nil
	}
	r.Model = r.Draft.Model()
	folder, unread, err := readFolder(ctx, r)
	if err != nil {
		return nil, err
	}
	steps := timeline.Update{Draft: r.Draft, Change: r.Change, Preceding: r.Preceding, Placeholder: r.Placeholder, Folder: folder, Digests: r.Digests, Recheck: r.Recheck}
	turns := timeline.Build(r.Model.View(ctx), steps)
	rights := sync.OnceValue(func() access.Rights { return access.Of(slices.Concat(r.Before, r.Draft.Record.All())) })
	crds := crdcache.NewChecker(r.Draft, r.Cache)
	outcome, err := apiserver.Judge(ctx, &apiserver.Update{
		Update: steps, Timeline: turns, Model: r.Model, Before: object.Index(r.Before), Access: rights, CheckCRD: crds.Check,
		Waits: r.Waits, Preview: r.Preview, Final: r.Final, ServerDryRun: r.ServerDryRun, Strict: r.Strict,
	})
	if err != nil {
		return nil, err
	}
	crds.Save()
	return &Prepared{Release: r, Timeline: turns, Server: outcome, Access: rights, Folder: folder, Unread: unread}, nil
}

// readFolder plans the updates of crds/ again by their whole live objects, of which the draft has read only the metadata.
func readFolder(ctx context.Context, r Release) (steps []plan.Step, unread []object.Key, err error) {
	steps = plan.With(r.Draft.FolderSteps, plan.Create, plan.Update)
	if r.Change.Request.Offline {
		return steps, nil, nil
	}
	var updated []object.Object
	for _, step := range plan.With(steps, plan.Update) {
		updated = append(updated, step.Declared)
	}
	found, err := live.Whole(ctx, r.Model.Cluster, updated)
	if err != nil {
		return nil, nil, err
	}
	for i, step := range steps {
		if step.Action == plan.Update {
			steps[i] = step.Replan(found[step.Key()])
		}
	}
	for _, step := range r.Change.Writes {
		if step.Live.Unread != nil {
			found[step.Key()] = step.Live
		}
	}
	return steps, live.Unread(found), nil
}

// judged starts a report with what the API server will find under the name of a check.
func (p *Prepared) judged(name validate.Check) (r Report) {
	for _, f := range p.Server.Faults {
		if f.Check == name {
			r.add(f)
		}
	}
	return r
}

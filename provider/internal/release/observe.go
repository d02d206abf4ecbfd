package release

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/carried"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Reasons for an update.
const (
	unfinishedDestroy = "a destroy began and didn't finish"
	unknownRun        = "revision %d was made by a run that this state doesn't know of"
)

// Unfinished says what this provider has begun since it stored a state with a given revision, if anything.
func Unfinished(latest storage.Head, stored int) string {
	switch {
	case latest.Labels[storage.DestroyLabel] != "", latest.Removing() && !latest.Contested():
		return unfinishedDestroy
	case latest.Ours() && latest.Revision > stored:
		return fmt.Sprintf(unknownRun, latest.Revision)
	}
	return ""
}

// Deployed fetches the chart that the prior state describes.
type Deployed func(context.Context) (draft.Input, error)

// Observe returns the prior state with what has happened to the release since, or nil if the release is gone.
func (t *Task) Observe(ctx context.Context, deployed Deployed) (*State, error) {
	history, err := t.History(ctx)
	if err != nil {
		return nil, err
	}
	state := *t.Prior
	state.Driver = t.Driver
	if state.Cluster, err = t.Identify(ctx, history.Marks(), true); err != nil {
		return nil, err
	}
	if going, err := t.homeIsTerminating(ctx); err != nil || going {
		state.Unsettled = "its namespace is being deleted"
		return &state, err
	}
	switch {
	case len(history) == 0:
		return t.observeRemains(ctx, state)
	case t.Holds(history):
	case len(history.Alive()) == 0:
		return nil, nil
	case history.Marks()[storage.OwnerLabel] == t.Owner.Resource:
		// The instance stays: this may be the old half of a replacement, whose Delete must go on leaving the release alone.
		state.Unsettled = "a replacement of this resource didn't finish"
	default:
		t.SayNotOurs(ctx)
		return nil, nil
	}
	latest := history.Latest()
	record, err := t.Records().Open(ctx, latest.Revision)
	if err != nil {
		return nil, err
	}
	state.Status, state.Drift = t.StatusOf(record), nil
	switch {
	case latest.Removing():
		state.Unsettled = unfinishedDestroy
	case state.Imported && latest.Revision == t.Prior.Status.Revision:
	case !latest.Ours():
		state.Unsettled = fmt.Sprintf("revision %d was made by another tool, as by `helm upgrade` or `helm rollback`", latest.Revision)
	case latest.Revision != t.Prior.Status.Revision:
		state.Unsettled = fmt.Sprintf(unknownRun, latest.Revision)
	}
	if state.Unsettled != "" || latest.Status != storage.Deployed {
		return &state, nil
	}

	folder, err := t.deployedFolder(ctx, deployed)
	if err != nil {
		return nil, err
	}
	repair, err := t.planRepair(ctx, record, state, folder)
	if err != nil {
		return nil, err
	}
	sayLeft(ctx, repair)
	for _, line := range repair.Drift() {
		state.Drift = append(state.Drift, log.Secrets(ctx).Clean(line))
	}
	state.Exports = t.presentExports(ctx, &state, t.Exports)
	state.LoadBalancers, err = live.Addresses(ctx, t.Cluster, record.Objects)
	return &state, err
}

// SayNotOurs tells the user that the release in the state has passed to someone else.
func (t *Task) SayNotOurs(ctx context.Context) {
	log.Info(ctx, "leaving release %s, which this resource no longer owns", t.Release)
}

// observeRemains keeps a release whose records are gone in the stack for as long as a destroy has something to delete.
func (t *Task) observeRemains(ctx context.Context, state State) (*State, error) {
	t.Policy.Consent = plan.Consent{All: true}
	uninstall, err := t.PlanUninstall(ctx, nil, plan.Progress{})
	// Helm leaves the objects of hooks behind when it uninstalls, so those are no sign of an unfinished job.
	remains := func(step plan.Step) bool { return step.Action == plan.Delete && !plan.IsHook(step.Live.Object) }
	if err != nil || !slices.ContainsFunc(uninstall.Removals(), remains) {
		return nil, err
	}
	state.Unsettled = "its records are gone"
	return &state, nil
}

func (t *Task) planRepair(ctx context.Context, record *storage.Record, state State, folder plan.Folder) (plan.Change, error) {
	request := t.Request(plan.Repair)
	request.Target = plan.Revision{Number: record.Revision(), Objects: record.Objects, Hooks: record.Hooks, Dropped: state.Dropped}
	request.Folder = folder
	request.Schemas = t.liveSchemas(ctx)
	return t.Plan(ctx, request)
}

// homeIsTerminating reports that the chart templates the release's own Namespace, and that its deletion,
// which takes the records along, has not finished.
func (t *Task) homeIsTerminating(ctx context.Context) (bool, error) {
	home := t.Release.NamespaceKey()
	if _, templated := t.Prior.Objects[home.ID()]; !templated {
		return false, nil
	}
	head, err := t.Cluster.Head(ctx, home, "v1")
	return head != nil && head.DeletionTimestamp != nil, err
}

// Import describes an existing release, and returns the values that it was given.
func (t *Task) Import(ctx context.Context) (*State, map[string]any, error) {
	history, err := t.History(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(history.Alive()) == 0 {
		return nil, nil, fmt.Errorf("release %s does not exist: its namespace holds no record of it", t.Release)
	}
	if err := t.requireHome(ctx, history); err != nil {
		return nil, nil, err
	}
	record, err := t.Records().Open(ctx, history.Latest().Revision)
	if err != nil {
		return nil, nil, err
	}
	// Which of its values are secret is not recorded, so its notes count as secret.
	state := &State{
		Instance: history.Marks()[storage.InstanceLabel], Driver: t.Driver, Imported: true, Operation: plan.Upgrade,
		Status: t.StatusOf(record), LastApplied: record.Started(), SecretNotes: true,
	}
	if record.Revision() == 1 {
		state.Operation = plan.Install
	}
	if state.Cluster, err = t.Identify(ctx, nil, true); err != nil {
		return nil, nil, err
	}
	values := record.Values()
	if values == nil {
		values = map[string]any{}
	}
	if state.Inputs.Values, err = json.Marshal(values); err != nil {
		return nil, nil, err
	}
	state.Describe(ctx, record, nil, draft.Promise{CRDs: carried.In(record.Objects, record.Hooks).CRDs})
	repair, err := t.planRepair(ctx, record, *state, plan.Folder{})
	if err != nil {
		return nil, nil, err
	}
	// There is no telling what the API server dropped from what someone has changed, so both are the baseline.
	state.Dropped = map[string][]string{}
	for _, step := range repair.Writes {
		state.Dropped[step.Key().ID()] = step.Paths
	}
	state.LoadBalancers, err = live.Addresses(ctx, t.Cluster, record.Objects)
	return state, values, err
}

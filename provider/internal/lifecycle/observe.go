package lifecycle

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Observe returns the prior state with what has happened to the release since, or nil if the release is gone.
func (t *Task) Observe(ctx context.Context) (*State, error) {
	history, err := t.history(ctx)
	if err != nil {
		return nil, err
	}
	state := t.prior()
	state.Driver = t.Driver
	if state.Cluster, err = t.identify(ctx, history.Marks(), true); err != nil {
		return nil, err
	}
	if going, err := t.homeIsTerminating(ctx); err != nil || going {
		state.Unsettled = "its namespace is being deleted"
		return &state, err
	}
	marks := history.Marks()
	if len(history.Alive()) > 0 && !t.holds(history) && marks[release.OwnerLabel] == t.Owner.Resource {
		// The instance stays: this may be the old half of a replacement, whose Delete must go on leaving the release alone.
		state.Unsettled = "a replacement of this resource didn't finish"
	} else if t.notOurs(ctx, history) {
		return nil, nil
	}
	latest := history.Latest()
	record, err := t.store().Open(ctx, latest.Revision)
	if err != nil {
		return nil, err
	}
	state.Status, state.Drift = t.statusOf(record), nil
	switch {
	case latest.Removing():
		state.Unsettled = "a destroy began and didn't finish"
	case state.Imported && latest.Revision == t.Prior.Status.Revision:
	case !latest.Ours():
		state.Unsettled = fmt.Sprintf("revision %d was made by another tool, as by `helm upgrade` or `helm rollback`", latest.Revision)
	case latest.Revision != t.Prior.Status.Revision:
		state.Unsettled = fmt.Sprintf("revision %d was made by a run that this state doesn't know of", latest.Revision)
	}
	if state.Unsettled != "" || latest.Status != release.Deployed {
		return &state, nil
	}

	applier := t.applier()
	applier.Dropped = state.Dropped
	drifted, err := applier.Drift(ctx, record.Objects)
	if err != nil {
		return nil, err
	}
	missing, err := t.missingFromFolder(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range slices.Concat(missing, drifted) {
		state.Drift = append(state.Drift, report.Secrets(ctx).Clean(d.String()))
	}
	state.LoadBalancers, err = applier.Addresses(ctx, record.Objects)
	return &state, err
}

// homeIsTerminating reports that the chart templates the release's own Namespace, and that its deletion,
// which takes the records along, has not finished.
func (t *Task) homeIsTerminating(ctx context.Context) (bool, error) {
	home := t.applier().Home()
	if _, templated := t.Prior.Objects[home.ID()]; !templated {
		return false, nil
	}
	live, err := t.Cluster.Head(ctx, home, "v1")
	return live != nil && live.DeletionTimestamp != nil, err
}

func (t *Task) missingFromFolder(ctx context.Context) ([]apply.Drifted, error) {
	objects := stubs(t.prior().Folder)
	heads, err := t.Cluster.SurveyHeads(ctx, objects)
	var missing []apply.Drifted
	for _, o := range objects {
		if heads.Live[o.Key()] == nil && heads.Unread[o.Key()] == nil && !t.Settings.IgnoreDrift.Exempt(o.Key(), "") {
			missing = append(missing, apply.Drifted{Object: o})
		}
	}
	return missing, err
}

// Import describes an existing release, and returns the values that it was given.
func (t *Task) Import(ctx context.Context) (*State, map[string]any, error) {
	history, err := t.history(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(history.Alive()) == 0 {
		return nil, nil, fmt.Errorf("release %s does not exist: its namespace holds no record of it", t.Release)
	}
	record, err := t.store().Open(ctx, history.Latest().Revision)
	if err != nil {
		return nil, nil, err
	}
	// Which of its values are secret is not recorded, so its notes count as secret.
	state := &State{
		Instance: history.Marks()[release.InstanceLabel], Driver: t.Driver, Imported: true, Operation: release.Upgrade,
		Status: t.statusOf(record), LastApplied: record.Started(), SecretNotes: true,
	}
	if record.Revision() == 1 {
		state.Operation = release.Install
	}
	if state.Cluster, err = t.identify(ctx, nil, true); err != nil {
		return nil, nil, err
	}
	values := record.Values()
	if values == nil {
		values = map[string]any{}
	}
	if state.Inputs.Values, err = json.Marshal(values); err != nil {
		return nil, nil, err
	}
	state.describe(record, nil, report.Secrets(ctx).CleanValue)
	applier := t.applier()
	drifted, err := applier.Drift(ctx, record.Objects)
	if err != nil {
		return nil, nil, err
	}
	// There is no telling what the API server dropped from what someone has changed, so both are the baseline.
	state.Dropped = map[string][]string{}
	for _, d := range drifted {
		state.Dropped[d.Key().ID()] = d.Paths
	}
	state.LoadBalancers, err = applier.Addresses(ctx, record.Objects)
	return state, values, err
}

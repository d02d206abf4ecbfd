package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Refresh returns the prior state with what has happened to the release since, or nil if the release is gone.
func Refresh(ctx context.Context, s Spec) (*State, error) {
	s.Goal = FindDrift
	s.Mode = Apply
	p, err := Prepare(ctx, s)
	if err != nil || p.NotOurs {
		return nil, err
	}
	state := *s.Prior
	state.Driver = p.Storage.Driver
	state.Cluster = p.Identity
	state.Unsettled = whyUnsettled(s, p.Observed)
	if p.Terminating {
		return &state, nil
	}
	if len(p.History) == 0 {
		// The release stays in the stack for as long as a destroy has something to delete.
		if remains, err := hasRemains(ctx, s); err != nil || !remains {
			return nil, err
		}
		return &state, nil
	}
	state.Status = StatusOf(s.Release, p.InEffect[0])
	state.Drift = nil
	if p.Record == nil {
		return &state, nil
	}
	sayLeft(ctx, p.Change)
	for _, line := range p.Change.Drift() {
		state.Drift = append(state.Drift, log.Secrets(ctx).Clean(line))
	}
	state.Exports = presentExports(ctx, s, state)
	state.LoadBalancers, err = live.Addresses(ctx, s.Cluster.Client, p.Record.Objects)
	return &state, err
}

func observeForDrift(ctx context.Context, s Spec, o Observed) (Observed, error) {
	var err error
	o.Terminating, err = isNamespaceTerminating(ctx, s)
	if err != nil || o.Terminating || len(o.History) == 0 {
		return o, err
	}
	// The old half of a replacement keeps its instance, so that its Delete goes on leaving the release alone.
	isReplaced := len(o.History.Alive()) > 0 && o.History.Marks()[storage.OwnerLabel] == s.Owner.Resource
	o.NotOurs = !holds(s.Prior, o.History) && !isReplaced
	if o.NotOurs {
		sayNotOurs(ctx, s.Release, o.History)
		return o, nil
	}
	o.InEffect, err = open(ctx, o.Storage, storage.History{o.History.Latest()})
	return o, err
}

func isNamespaceTerminating(ctx context.Context, s Spec) (bool, error) {
	namespace := s.Release.NamespaceKey()
	if _, templated := s.Prior.Objects[namespace.ID()]; !templated {
		return false, nil
	}
	head, err := s.Cluster.Client.Head(ctx, namespace, "v1")
	return head != nil && head.DeletionTimestamp != nil, err
}

// whyUnsettled says why an update is due although the inputs are the same, if it is.
func whyUnsettled(s Spec, o Observed) string {
	latest := o.History.Latest()
	sameRevision := latest.Revision == s.Prior.Status.Revision
	switch {
	case o.Terminating:
		return "its namespace is being deleted"
	case len(o.History) == 0:
		return "its records are gone"
	case latest.Removing():
		return unfinishedDestroy
	case s.Prior.Imported && sameRevision:
	case !latest.Ours():
		return fmt.Sprintf("revision %d was made by another tool, as by `helm upgrade` or `helm rollback`", latest.Revision)
	case !sameRevision:
		return fmt.Sprintf(unknownRun, latest.Revision)
	}
	if !holds(s.Prior, o.History) {
		return "a replacement of this resource didn't finish"
	}
	return s.Prior.Unsettled
}

// driftTarget has no record if an update is due anyway, since the cluster then has no one revision to drift from.
func driftTarget(s Spec, o Observed) Target {
	if whyUnsettled(s, o) != "" || o.History.Latest().Status != storage.Deployed {
		return Target{}
	}
	return storedTarget(o, keepCourse(s.Prior))
}

// hasRemains reports whether a release whose records are gone has left objects that a destroy would delete.
func hasRemains(ctx context.Context, s Spec) (bool, error) {
	s.Goal = Uninstall
	s.Mode = Preview
	s.Policy.Consent = plan.Consent{All: true}
	p, err := Prepare(ctx, s)
	// Helm leaves the objects of hooks behind when it uninstalls, so those are no sign of an unfinished job.
	remains := func(step plan.Step) bool { return step.Action == plan.Delete && !plan.IsHook(step.Live.Object) }
	return slices.ContainsFunc(p.Change.Removals(), remains), err
}

package provider

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// renderedObjects is the input that Check adds for policy packs. As an input it reaches them before anything is written,
// in an update too, and for a release that doesn't change. It is secret, since the objects may be, and to keep it out of diffs.
const renderedObjects = "renderedObjects"

// showToPolicies adds the release's objects to its inputs. Without them, a pack can tell that it has checked nothing.
func (r *resourceCall) showToPolicies(ctx context.Context) {
	objects, known, err := r.objectsForPolicies(report.Muted(ctx))
	switch {
	case err != nil:
		report.Warn(ctx, "policies don't see this release's objects: %v", err)
	case known:
		r.in.raw = r.in.raw.Set(renderedObjects, toProperty(objects).WithSecret(true))
	case !r.note.isUpdate():
		r.in.raw = r.in.raw.Set(renderedObjects, unknownValue)
	}
}

func (r *resourceCall) objectsForPolicies(ctx context.Context) (objects []any, known bool, err error) {
	cluster, err := r.connectToLook(ctx)
	if err != nil {
		return nil, false, err
	}
	// A replacement starts afresh.
	if previous := r.note.previous; previous != nil && !r.note.creating && isOn(ctx, previous, r.connection, cluster) {
		if previous.Hide(ctx); r.in.nameUnknown() || previous.Status.Release() == r.in.Release {
			r = r.h.call(r.urn, r.in, previous)
		}
	}
	task := r.task(ctx, cluster)
	want, err := r.want(ctx, task, true)
	if err != nil || want == nil {
		return nil, false, err
	}
	return task.ForPolicies(ctx, want, unknownValue)
}

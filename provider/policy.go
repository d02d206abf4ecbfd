package provider

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// renderedObjects is the input that Check adds for policy packs. As an input it reaches them before anything is written,
// in an update too, and for a release that doesn't change. It is secret, since the objects may be, and to keep it out of diffs.
const renderedObjects = "renderedObjects"

// showToPolicies adds the release's objects to its inputs. Without them, a pack can tell that it has checked nothing.
func (r *resourceCall) showToPolicies(ctx context.Context) {
	rendering, err := r.objectsForPolicies(log.Muted(ctx))
	if err != nil {
		log.Warn(ctx, "policies don't see this release's objects: %v", err)
		return
	}
	objects, warning := policyInput(rendering, cliFlags().SavesPlan)
	if warning != "" {
		log.Warn(ctx, "policies %s. The update shows them all, before it writes", warning)
	}
	if !objects.IsNull() && (!objects.HasComputed() || !r.note.isUpdate()) {
		r.in.raw = r.in.raw.Set(renderedObjects, objects)
	}
}

// policyInput is null for a chart that didn't render. A saved plan holds the update to each input that isn't unknown,
// which is also why generated fields are null.
func policyInput(r release.Rendering, savesPlan bool) (objects property.Value, warning string) {
	switch isOpen := r.Objects == nil || r.UnknownObjects || r.UnknownLookups; {
	case isOpen && savesPlan, r.Objects == nil && r.UnknownObjects:
		return unknownValue, "don't see this release's objects, since those are not known yet"
	case r.Objects == nil:
		return objects, "don't see this release's objects, since the chart doesn't render in this preview"
	case r.UnknownObjects:
		return toProperty(append(r.Objects, unknownValue)).WithSecret(true), "don't see those of this release's objects whose presence depends on unknown inputs"
	}
	return toProperty(r.Objects).WithSecret(true), ""
}

func (r *resourceCall) objectsForPolicies(ctx context.Context) (release.Rendering, error) {
	cluster, err := r.connectToLook(ctx)
	if err != nil {
		return release.Rendering{}, err
	}
	// A replacement starts afresh.
	if previous := r.note.previous; previous != nil && !r.note.creating && isOn(ctx, previous, r.connection, cluster) {
		if previous.Hide(ctx); r.in.nameUnknown() || previous.Status.Release() == r.in.Release {
			r = r.h.call(r.urn, r.in, previous)
		}
	}
	want, err := r.want(ctx, cluster)
	if err != nil {
		return release.Rendering{}, err
	}
	return release.ForPolicies(ctx, want, unknownValue)
}

package input

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

// renderedObjects is the input that Check adds for policy packs. As an input it reaches them before anything is written,
// in an update too, and for a release that doesn't change. It is secret, since the objects may be, and to keep it out of diffs.
const renderedObjects = "renderedObjects"

// ShowToPolicies adds the release's objects to its inputs. Without them, a pack can tell that it has checked nothing.
func ShowToPolicies(ctx context.Context, in *Inputs, rendering release.Rendering, savesPlan, isUpdate bool) {
	objects, warning := policyInput(rendering, savesPlan && !isUpdate)
	if warning != "" {
		log.Warn(ctx, "policies %s. The update shows them all, before it writes", warning)
	}
	// An update refuses an unknown input.
	isRefused := isUpdate && objects.HasComputed()
	if !objects.IsNull() && !isRefused {
		in.Set(renderedObjects, objects)
	}
}

// policyInput is null for a chart that didn't render. A saved plan holds the update to each input that isn't unknown,
// which is also why generated fields are null.
func policyInput(r release.Rendering, savesPlan bool) (objects property.Value, warning string) {
	switch isOpen := r.Objects == nil || r.UnknownObjects || r.UnknownLookups; {
	case isOpen && savesPlan, r.Objects == nil && r.UnknownObjects:
		return props.Unknown, "don't see this release's objects, since those are not known yet"
	case r.Objects == nil:
		return objects, "don't see this release's objects, since the chart doesn't render in this preview"
	case r.UnknownObjects:
		return props.From(append(r.Objects, props.Unknown)).WithSecret(true), "don't see those of this release's objects whose presence depends on unknown inputs"
	}
	return props.From(r.Objects).WithSecret(true), ""
}

// Package reason says why a release needs an update, from its inputs and its state.
package reason

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Reason is why an update happens, with the properties in which Pulumi's diff shows it.
type Reason struct {
	Text       string
	Properties []string
}

// Because makes a Reason.
func Because(text string, properties ...string) Reason { return Reason{text, properties} }

// Drift is the property of a reason that no input shows.
const Drift = "drift"

// The reasons that only a render finds.
var (
	PostRenderer = Because("the post-renderer's output changed", "postRenderer")
	Import       = Because("the chart doesn't render the imported release's manifest", input.ChartDigest)
)

// Update is a release before and after.
type Update struct {
	Before, Now *input.Inputs
	State       *release.State
	// Chart is the new one, or nil if it is not at hand.
	Chart *source.Chart
}

// Certain lists the reasons that need neither a render nor the cluster. staleExports are those that did.
func Certain(u Update, staleExports ...Reason) []Reason {
	reasons := ofStatus(u.State)
	if len(reasons) > 0 || !u.Now.Same(u.Before, input.ValueInputs...) {
		reasons = append(reasons, ofValues(u)...)
	}
	reasons = slices.Concat(reasons, ofChart(u), ofOptions(u), ofOutputs(u), staleExports, ofUnknownPlace(u.Now))
	if (u.Before.Policy.CRDs.Delete == plan.Always) != (u.Now.Policy.CRDs.Delete == plan.Always) {
		// The preview of a destroy finds it in the record's labels.
		reasons = append(reasons, Because("crdPolicy.delete changed", "crdPolicy"))
	}
	for _, drift := range u.State.Drift {
		reasons = append(reasons, Because("drift: "+drift, Drift))
	}
	return reasons
}

// Texts words the reasons for an update.
func Texts(reasons []Reason) (texts []string) {
	for _, reason := range reasons {
		if reason.Text != relabelled || len(reasons) == 1 {
			texts = append(texts, reason.Text)
		}
	}
	if len(texts) == 0 {
		// The engine updates a resource that has errors from its last operation, whatever Diff says.
		return []string{"the last attempt failed"}
	}
	return texts
}

func ofStatus(state *release.State) []Reason {
	switch {
	case state.Unsettled != "":
		return []Reason{Because(state.Unsettled)}
	case state.Status.Status != storage.Deployed:
		return []Reason{Because(fmt.Sprintf("revision %d is %s", state.Status.Revision, state.Status.Status))}
	}
	return nil
}

func ofOptions(u Update) (reasons []Reason) {
	for _, name := range changedKeys(u.State.Inputs.Options, input.Options(u.Now)) {
		// A record doesn't say which Helm rendered it, so for an import the render decides.
		if name != spec.HelmVersion || !u.State.Imported {
			reasons = append(reasons, Because(name+" changed", name))
		}
	}
	return reasons
}

// ofOutputs is for the inputs that bear on the outputs alone, and so make no revision.
func ofOutputs(u Update) (reasons []Reason) {
	if names := export.Changed(u.State.Exports, u.Now.Exports); u.Now.Unknown("exports") {
		reasons = append(reasons, Because("some exports are not known yet", "exports"))
	} else if len(names) > 0 {
		reasons = append(reasons, Because("exports changed, or have no value: "+log.Some(names, 10), "exports"))
	}
	promise, err := u.Now.Promise()
	differs := err == nil && promise.Digest() != u.State.Declared
	if differs || promise.Unknown {
		reasons = append(reasons, Because("providesApis or providesCrds changed", "providesApis", "providesCrds"))
	}
	return reasons
}

func ofUnknownPlace(in *input.Inputs) (reasons []Reason) {
	for _, name := range []string{"name", "namespace", "kubeconfig"} {
		if in.Unknown(name) {
			reasons = append(reasons, Because(name+" is not known yet; if it changes, the update may replace the release", name))
		}
	}
	if in.Unknown(spec.KubernetesInput) {
		// It names no property, since replaceOnChanges would apply to that.
		reasons = append(reasons, Because("the settings of its kubernetes provider are not known yet"))
	}
	return reasons
}

func ofChart(u Update) []Reason {
	changed := func(format string, args ...any) []Reason {
		return []Reason{Because(fmt.Sprintf(format, args...), "chart", "version", "files", "kustomize", input.ChartVersion, input.ChartDigest)}
	}
	switch version := u.Now.Text(input.ChartVersion); {
	case u.Now.Unknown(input.ChartDigest):
		return changed("%s not known yet", u.Now.Either("the chart is", "some files are"))
	case version != "" && version != u.State.Status.Version:
		return changed("the chart's version changed from %s to %s", u.State.Status.Version, version)
	case u.State.Imported || u.Now.Text(input.ChartDigest) == u.State.Inputs.ChartDigest:
		return nil
	}
	text := u.Now.Either("the chart's files", "files") + " changed"
	if u.Chart == nil {
		return changed("%s", text)
	}
	if names := u.Chart.Republished(u.State.Deployed()); len(names) > 0 {
		text = log.Some(names, 5) + " has other content under the same version"
	}
	if files := changedKeys(u.State.Files, u.Chart.Files()); len(files) > 0 {
		text += ": " + log.Some(files, 5)
	}
	return changed("%s", text)
}

func changedKeys(before, after map[string]string) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before[key] == after[key] })
}

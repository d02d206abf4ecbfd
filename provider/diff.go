package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// reason is why an update happens, with the properties in which Pulumi's diff shows it.
type reason struct {
	text       string
	properties []string
}

func because(text string, properties ...string) reason { return reason{text, properties} }

// diff compares the inputs with what was applied. In a preview it does I/O only if the cluster's address has changed, for one of the
// suspicions, or for a release with a post-renderer, pre-delete hooks or exports.
func (h *provider) diff(ctx context.Context, request p.DiffRequest) (response p.DiffResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, false)
	defer end(&err)
	r, err := h.checked(ctx, request.Urn, request.Inputs, request.State)
	if err != nil || r.skipped() {
		return response, err
	}
	if n := r.note; n.inputs != nil && n.previous == nil {
		// An older engine shows Check no outputs.
		n.previous = r.prior
	}
	old := r.before(request.OldInputs)
	if response, err = r.replacement(ctx, old); err != nil || response.HasChanges {
		return response, err
	}
	// The engine applies ignoreChanges before Check, so not to the inputs that Check adds.
	ignored := func(name string) bool {
		return slices.ContainsFunc(request.IgnoreChanges, func(path string) bool { return path == name || path == "*" || path == "[*]" })
	}
	reasons := slices.DeleteFunc(r.reasons(ctx, old), func(why reason) bool {
		return slices.Contains(why.properties, chartDigest) && ignored(chartDigest)
	})
	// The engine also diffs during a refresh, with no Check before, and the chart's source may be gone by then.
	if len(reasons) == 0 && r.note.inputs != nil {
		reasons = r.renderedReasons(ctx, old, ignored)
	}
	if len(reasons) == 0 && r.note.inputs != nil {
		reasons = r.unfinished(ctx)
	}
	response.DetailedDiff = r.detailedDiff(reasons, request.OldInputs, request.Inputs)
	response.HasChanges = len(reasons) > 0 || len(response.DetailedDiff) > 0
	return response, nil
}

// unfinished is the reason that a failed destroy or a killed update gives, neither of which leaves a trace in the state.
// A preview spares itself the request, unless pre-delete hooks may be about to count as run.
func (r *resourceCall) unfinished(ctx context.Context) []reason {
	if !r.note.isUpdate() && !r.prior.PreDelete {
		return nil
	}
	cluster := r.glimpse(ctx, r.connection)
	if cluster == nil {
		return nil
	}
	if text := release.Unfinished(ctx, r.task(ctx, cluster)); text != "" {
		return []reason{because(text)}
	}
	return nil
}

// detailedDiff shows the inputs behind the reasons, and those that a Chart's replaceOnChanges names.
// The engine applies that option only to what is shown, so never to an input that makes no update, nor inside a secret.
func (r *resourceCall) detailedDiff(reasons []reason, before, after property.Map) map[string]p.PropertyDiff {
	shown := map[string]p.PropertyDiff{}
	for _, reason := range reasons {
		for _, name := range reason.properties {
			if name == "drift" {
				shown[name] = p.PropertyDiff{Kind: p.Delete}
			}
			for _, change := range changesIn(name, before, after) {
				shown[change.shown] = p.PropertyDiff{Kind: change.kind, InputDiff: true}
			}
		}
	}
	if len(r.note.replaceOnChanges) == 0 {
		return shown
	}
	for _, f := range r.in.fields {
		for _, change := range changesIn(f.Name, before, after) {
			if !f.Internal && change.replaces(r.note.replaceOnChanges) {
				shown[change.shown] = p.PropertyDiff{Kind: change.kind + "&replace", InputDiff: true}
			}
		}
	}
	return shown
}

// renderedReasons returns the suspicions that a render bears out.
func (r *resourceCall) renderedReasons(ctx context.Context, before *inputs, ignored func(string) bool) []reason {
	suspicions := slices.DeleteFunc(r.suspicions(before), func(why reason) bool { return slices.ContainsFunc(why.properties, ignored) })
	if r.prior.Imported && !ignored(dependencyAPIs) {
		suspicions = []reason{importDiffers}
	}
	if !ignored("postRenderer") && r.postRendererChanged(ctx) {
		return append(suspicions, postRendererDiffers)
	}
	if len(suspicions) > 0 && r.unaffected(ctx) {
		return nil
	}
	return suspicions
}

var postRendererDiffers = because("the post-renderer's output changed", "postRenderer")

// postRendererChanged runs the post-renderer to find out, since nothing says which files or settings it reads.
func (r *resourceCall) postRendererChanged(ctx context.Context) bool {
	if r.in.PostRenderer == nil || r.prior.Imported || r.skipped() || !r.hasAppliedInputs() {
		return false
	}
	// Without the cluster, most charts still render what the post-renderer needs to show what it does.
	cluster, _ := r.connectToLook(ctx)
	want, err := r.want(ctx, cluster)
	return err == nil && release.PostRendererChanged(ctx, want)
}

// hasAppliedInputs reports whether the chart, the values and the options are known, and are those in the state.
func (r *resourceCall) hasAppliedInputs() bool {
	values, _ := r.in.values()
	now, err := r.in.decisive()
	return err == nil && !values.HasUnknowns() && now.Digest() == r.prior.Inputs.Digest()
}

var importDiffers = because("the chart doesn't render the imported release's manifest", chartDigest)

// suspicions lists the changes that need an update only if the chart now renders differently.
func (r *resourceCall) suspicions(before *inputs) (suspicions []reason) {
	changed := func(name string) bool {
		return r.in.raw.Get(name).IsComputed() || textAt(before.raw, name) != textAt(r.in.raw, name)
	}
	if changed(dependencyAPIs) {
		suspicions = append(suspicions, because(aboutDependencies(before.raw, r.in.raw), dependencyAPIs))
	}
	return suspicions
}

// relabelled is worth telling only where nothing else explains an update.
const relabelled = "the labels or annotations of its dependencies' CRDs changed"

// aboutDependencies says how two inputs' dependencyApis differ.
func aboutDependencies(before, after property.Map) string {
	isVague := func(raw property.Map) bool {
		return textAt(raw, dependencyAPIs) != "" && textAt(raw, dependencySchemas) == ""
	}
	switch {
	case after.Get(dependencyAPIs).IsComputed():
		return "what its dependencies bring is not known yet"
	case isVague(before) || isVague(after):
		return "a dependency changed"
	case textAt(before, dependencySchemas) == textAt(after, dependencySchemas):
		return relabelled
	}
	return "the APIs of its dependencies changed"
}

// connectToLook is connect for a call that isn't told whether the run is a preview.
func (r *resourceCall) connectToLook(ctx context.Context) (*kube.Client, error) {
	cluster, err := r.connect(ctx, r.note.preview || r.h.config.PreviewMode == kube.NeverConnect && !r.note.constructed)
	if err == nil && cluster != nil && !r.note.preview {
		_, err = cluster.Rediscover(ctx)
	}
	return cluster, err
}

// unaffected lets the render decide. A mistake costs one update, since the new inputs are then in the state.
func (r *resourceCall) unaffected(ctx context.Context) bool {
	cluster, err := r.connectToLook(ctx)
	if err != nil {
		return false
	}
	want, err := r.want(ctx, cluster)
	return err == nil && release.Unaffected(ctx, want)
}

// reasons lists why the release needs an update, besides the suspicions.
func (r *resourceCall) reasons(ctx context.Context, before *inputs) []reason {
	var reasons []reason
	switch status := r.prior.Status; {
	case r.prior.Unsettled != "":
		reasons = append(reasons, because(r.prior.Unsettled))
	case status.Status != storage.Deployed:
		reasons = append(reasons, because(fmt.Sprintf("revision %d is %s", status.Revision, status.Status)))
	}
	if len(reasons) > 0 || slices.ContainsFunc(valueInputs, func(name string) bool { return !before.raw.Get(name).Equals(r.in.raw.Get(name)) }) {
		reasons = append(reasons, r.valueReasons(ctx, before)...)
	}
	reasons = append(reasons, r.chartReasons(ctx)...)
	for _, name := range changedKeys(r.prior.Inputs.Options, r.in.options()) {
		// A record doesn't say which Helm rendered it, so for an import the render decides.
		if name != spec.HelmVersion || !r.prior.Imported {
			reasons = append(reasons, because(name+" changed", name))
		}
	}
	reasons = append(reasons, r.outputReasons()...)
	reasons = append(reasons, r.staleExportReasons(ctx)...)
	for _, name := range []string{"name", "namespace", "kubeconfig"} {
		if r.in.raw.Get(name).IsComputed() {
			reasons = append(reasons, because(name+" is not known yet; if it changes, the update may replace the release", name))
		}
	}
	if r.in.unknown(&r.in.Borrowed) {
		// It names no property, since replaceOnChanges would apply to that.
		reasons = append(reasons, because("the settings of its kubernetes provider are not known yet"))
	}
	if (before.Policy.CRDs.Delete == plan.Always) != (r.in.Policy.CRDs.Delete == plan.Always) {
		// The preview of a destroy finds it in the record's labels.
		reasons = append(reasons, because("crdPolicy.delete changed", "crdPolicy"))
	}
	for _, drift := range r.prior.Drift {
		reasons = append(reasons, because("drift: "+drift, "drift"))
	}
	return reasons
}

// outputReasons are for the inputs that bear on the outputs alone, and so make no revision.
func (r *resourceCall) outputReasons() (reasons []reason) {
	if names := export.Changed(r.prior.Exports, r.in.Exports); r.in.unknown(&r.in.Exports) {
		reasons = append(reasons, because("some exports are not known yet", "exports"))
	} else if len(names) > 0 {
		reasons = append(reasons, because("exports changed, or have no value: "+log.Some(names, 10), "exports"))
	}
	if declared, err := r.in.declared(); declared.Unknown || err == nil && declared.Digest() != r.prior.Declared {
		reasons = append(reasons, because("providesApis or providesCrds changed", "providesApis", "providesCrds"))
	}
	return reasons
}

func changedKeys(before, after map[string]string) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before[key] == after[key] })
}

// valueInputs are those that draft.Values are made from.
var valueInputs = []string{"values", "valueYamlFiles", "objects", "files", "patches"}

func (r *resourceCall) valueReasons(ctx context.Context, before *inputs) []reason {
	changed := func(text string) []reason { return []reason{because(text, valueInputs...)} }
	all, err := r.in.values()
	if all.HasUnknowns() {
		return changed("some values are not known yet")
	}
	var now release.Inputs
	if err == nil {
		now, err = r.in.decisive()
	}
	if err != nil {
		return changed("the values can't be read")
	}
	if paths := values.Changed(exactly(r.prior.Inputs.Values), exactly(now.Values)); len(paths) > 0 {
		return changed(r.in.either("values", "objects") + " changed: " + log.Some(r.withoutSecretKeys(ctx, before, paths), 10))
	}
	if !r.prior.Imported && !r.prior.Conceals(all) {
		return changed("a value became secret")
	}
	return nil
}

// exactly decodes values that we encoded, keeping the digits of large numbers.
func exactly(encoded json.RawMessage) (decoded map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	return decoded
}

func (r *resourceCall) chartReasons(ctx context.Context) []reason {
	changed := func(format string, args ...any) []reason {
		return []reason{because(fmt.Sprintf(format, args...), "chart", "version", "files", "kustomize", chartVersion, chartDigest)}
	}
	switch version := textAt(r.in.raw, chartVersion); {
	case r.in.raw.Get(chartDigest).IsComputed():
		return changed("%s not known yet", r.in.either("the chart is", "some files are"))
	case version != "" && version != r.prior.Status.Version:
		return changed("the chart's version changed from %s to %s", r.prior.Status.Version, version)
	case r.prior.Imported || textAt(r.in.raw, chartDigest) == r.prior.Inputs.ChartDigest:
		return nil
	}
	if r.note.inputs != nil {
		if chart, _ := r.h.fetch(ctx, r.in); chart != nil { // Check has fetched it.
			files := changedKeys(r.prior.Files, chart.Files())
			if names := chart.Republished(r.prior.Deployed()); len(names) > 0 {
				text := log.Some(names, 5) + " has other content under the same version"
				if len(files) > 0 {
					text += ": " + log.Some(files, 5)
				}
				return changed("%s", text)
			}
			if len(files) > 0 {
				return changed("%s changed: %s", r.in.either("the chart's files", "files"), log.Some(files, 5))
			}
		}
	}
	return changed("%s changed", r.in.either("the chart's files", "files"))
}

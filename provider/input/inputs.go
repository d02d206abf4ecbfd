package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// The inputs that Check adds, so that a change in what they sum up shows in Pulumi's diff.
const (
	chartDigest    = "chartDigest"
	chartVersion   = "chartVersion"
	dependencyAPIs = "dependencyApis"
)

// postRendererDigest is among the inputs that an earlier version stored.
const postRendererDigest = "postRendererDigest"

// dependencySchemas is like dependencyApis, without the labels and annotations of CRDs. It is absent where that can't be told.
const dependencySchemas = "__dependencySchemas"

// Check adds these for later runs. The engine stores new inputs even if nothing changes, and shows none whose name starts like this.
const (
	// parentInput is the component that the Chart is in, which --exclude may name in a destroy.
	parentInput = "__parent"
	// providerInput stands for the provider's ID and kubeconfig. The engine forgets that it has replaced a provider if a Release then fails to move.
	providerInput = "__provider"
)

// inputs are a release's inputs, decoded.
type inputs struct {
	spec.Inputs
	raw    property.Map
	fields []spec.Field
	// unknowns holds the places of the inputs of which some part is unknown.
	unknowns map[any]bool
	// secretData is what the chart's Secrets will hold, as far as Check has found out.
	secretData []string
	// These read the files on their first call.
	values   func() (draft.Values, error)
	declared func() (draft.Promise, error)
}

func decodeInputs(raw property.Map) (*inputs, []p.CheckFailure) {
	raw = withKubeconfigAsText(unshieldInputs(raw))
	in := &inputs{raw: raw}
	_, in.Literal = raw.GetOk(manifestsInput)
	in.fields = in.Fields()
	in.values = sync.OnceValues(in.readValues)
	in.declared = sync.OnceValues(in.readDeclared)
	var d decoder
	in.unknowns = d.decode(in.fields, raw.Delete(chartDigest, chartVersion, dependencyAPIs, postRendererDigest, renderedObjects))
	d.refuseEmptyKubeconfig(raw)
	d.checkAPINames("expectedApis", in.ExpectedAPIs)
	d.checkAPINames("providesApis", in.ProvidesAPIs)
	d.checkHelmVersion(raw, in.Source.Helm)
	d.checkRecreate(in.Policy.Recreate)
	d.checkExports(in)
	if in.Literal && raw.Get("objects").IsNull() && raw.Get("files").IsNull() && raw.Get("kustomize").IsNull() {
		d.fail("objects", "set objects, files or kustomize")
	}
	if in.Waits.Timeout == 0 {
		d.fail("timeout", "timeout must be at least 1 second")
	}
	for i, rule := range in.Waits.Rules {
		if err := rule.Validate(); err != nil && !in.unknown(&in.Waits.Rules) {
			d.fail(fmt.Sprintf("readiness[%d]", i), "readiness[%d]: %v", i, err)
		}
	}
	for name, value := range in.Labels {
		if storage.Reserved(name) {
			d.fail("labels", "the label %s is reserved for Helm or this provider", name)
		}
		for _, problem := range slices.Concat(validation.IsQualifiedName(name), validation.IsValidLabelValue(value)) {
			d.fail("labels", "the label %s is not valid: %s", name, problem)
		}
	}
	// A preview gives these the benefit of the doubt.
	for _, permission := range []*bool{&in.Policy.TakeOwnership, &in.Policy.CreateNamespace} {
		*permission = *permission || in.unknown(permission)
	}
	return in, d.failures
}

func (d *decoder) checkRecreate(rules []object.Selector) {
	for _, rule := range rules {
		for _, kind := range plan.NeverRecreated {
			if rule.Kind == kind.Kind && (rule.Group == nil || *rule.Group == kind.Group) {
				d.fail("recreate", "a %s is never recreated, since that would lose what it holds: take it out of recreate", kind.Kind)
			}
		}
	}
}

func (d *decoder) checkExports(in *inputs) {
	for _, name := range slices.Sorted(maps.Keys(in.Exports)) {
		if query := in.Exports[name]; at(in.raw, "exports", name).HasComputed() {
			// Such a query leads nowhere, and so is no value's.
			in.Exports[name] = export.Query{}
		} else if query.Kind == "" || query.Name == "" || query.JSONPath == "" {
			d.fail("exports", "exports.%s needs a kind, a name and a jsonPath", name)
		} else if err := query.JSONPath.Validate(); err != nil {
			d.fail("exports", "exports.%s.jsonPath: %v", name, err)
		}
	}
}

var apiName = regexp.MustCompile(`^([a-z0-9.-]+/)?v[a-z0-9]+(/[A-Z]\w*)?$`)

func (d *decoder) checkAPINames(path string, names []string) {
	for _, name := range names {
		if !apiName.MatchString(name) {
			d.fail(path, "%s holds %q, which is neither group/version nor group/version/Kind", path, name)
		}
	}
}

// unknown reports whether any part of some inputs is unknown. It takes pointers to their fields.
func (in *inputs) unknown(places ...any) bool {
	return slices.ContainsFunc(places, func(place any) bool { return in.unknowns[place] })
}

func (in *inputs) nameUnknown() bool { return in.unknown(&in.Release.Name, &in.Release.Namespace) }

// chartUnknown reports whether it is not yet known which chart is meant.
func (in *inputs) chartUnknown() bool {
	from := &in.Source
	return in.unknown(&from.Helm, &from.Chart, &from.Version, &from.Devel, &from.DependencyUpdate, &from.Repo, &in.Files, &in.Kustomize)
}

// either picks the words for a Chart or for a Manifests.
func (in *inputs) either(chart, manifests string) string {
	if in.Literal {
		return manifests
	}
	return chart
}

// accessUnknown reports whether it is not yet known how to get at the chart.
func (in *inputs) accessUnknown() bool {
	return in.unknown(&in.Source.Username, &in.Source.Password, &in.Source.PlainHTTP, &in.Keyring, &in.CA, &in.Cert, &in.Key)
}

func (in *inputs) source() (source.Spec, error) {
	s := in.Source
	for _, file := range []struct {
		name  string
		value property.Value
		into  *[]byte
	}{{"keyring", in.Keyring, &s.Keyring}, {"caFile", in.CA, &s.CA}, {"certFile", in.Cert, &s.Cert}, {"keyFile", in.Key, &s.Key}} {
		if file.value.IsAsset() {
			var err error
			if *file.into, err = readAsset(file.value.AsAsset()); err != nil {
				return s, fmt.Errorf("%s: %w", file.name, err)
			}
		}
	}
	return s, nil
}

// options digests each set option that affects the render or the record. A path, a credential or a wait never does.
func (in *inputs) options() map[string]string {
	options := map[string]string{}
	for _, f := range in.fields {
		switch {
		case f.Revises == nil:
		case in.unknown(f.Into):
			options[f.Name] = "unknown"
		case f.Revises() != nil:
			options[f.Name] = object.Digest(f.Revises())
		}
	}
	// A patch may be in a file. Check has reported one that can't be read.
	if values, _ := in.values(); in.unknown(&in.Patches) {
		options["patches"] = "unknown"
	} else if len(values.Patches) > 0 {
		options["patches"] = object.Digest(values.KnownPatches())
	}
	return options
}

// decisive gathers all that decides an update.
func (in *inputs) decisive() (release.Inputs, error) {
	values, err := in.values()
	if err != nil {
		return release.Inputs{}, err
	}
	merged, err := values.Merged()
	if err != nil {
		return release.Inputs{}, err
	}
	encoded, err := json.Marshal(merged)
	return release.Inputs{ChartDigest: textAt(in.raw, chartDigest), Values: encoded, Options: in.options()}, err
}

// attempted encodes the inputs that count even if their update fails.
func (in *inputs) attempted() json.RawMessage {
	plain := map[string]any{}
	for _, f := range in.fields {
		if f.Attempted {
			plain[f.Name] = known(in.raw.Get(f.Name))
		}
	}
	encoded, _ := json.Marshal(plain) // Plain data always encodes.
	return encoded
}

// withAttempted lays the result of attempted over inputs.
func withAttempted(raw property.Map, attempted json.RawMessage) property.Map {
	var plain map[string]any
	recode(attempted, &plain)
	for name, value := range plain {
		raw = raw.Set(name, toProperty(value))
	}
	return raw
}

// draft is the input of a render. An unknown name or namespace gets a stand-in.
func (in *inputs) draft(chart *source.Chart, values draft.Values) draft.Input {
	input := draft.Input{
		Chart: chart, Values: values, SkipCRDs: in.SkipCRDs, PostRenderer: in.PostRenderer, Timeout: in.Waits.Timeout, Policy: in.Policy,
		Release:     object.Release{Namespace: cmp.Or(in.Release.Namespace, "unknown"), Name: cmp.Or(in.Release.Name, "unknown")},
		UnknownName: in.nameUnknown(),
		// Only the render that is to be applied is held to the schema.
		SkipSchema: true,
	}
	input.Declared, _ = in.declared() // Check has reported the error.
	if in.unknown(&in.PostRenderer) {
		input.PostRenderer = nil
		input.Values.UnknownLayer = true
	}
	return input
}

// hideSecrets keeps the secret inputs out of ctx's messages. Values files are added when they are read.
func (in *inputs) hideSecrets(ctx context.Context) {
	log.Secrets(ctx).AddData(in.secretData...)
	var visit func(v property.Value, secret bool)
	visit = func(v property.Value, secret bool) {
		switch secret = secret || v.Secret(); {
		case v.IsString() && secret:
			log.Secrets(ctx).Add(v.AsString())
		case v.IsMap():
			for _, item := range v.AsMap().All {
				visit(item, secret)
			}
		case v.IsArray():
			for _, item := range v.AsArray().All {
				visit(item, secret)
			}
		}
	}
	for _, f := range in.fields {
		if !f.Shown {
			visit(in.raw.Get(f.Name), false)
		}
	}
}

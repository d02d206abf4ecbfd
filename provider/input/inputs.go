// Package input decodes and validates a release's inputs and the provider's settings, and reads the files that they name.
package input

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// The inputs that Check adds, so that a change in what they sum up shows in Pulumi's diff.
const (
	ChartDigest    = "chartDigest"
	ChartVersion   = "chartVersion"
	DependencyAPIs = "dependencyApis"
)

// Check adds these for later runs. The engine stores new inputs even if nothing changes, and shows none whose name starts like this.
const (
	// DependencySchemas is like DependencyAPIs, without the labels and annotations of CRDs. It is absent where that can't be told.
	DependencySchemas = "__dependencySchemas"
	// Parent is the component that the Chart is in, which --exclude may name in a destroy.
	Parent = "__parent"
	// Provider stands for the provider's ID and kubeconfig. The engine forgets that it has replaced a provider if a Release then fails to move.
	Provider = "__provider"
)

// Inputs are a release's inputs, decoded. Only Check changes them.
type Inputs struct {
	spec.Inputs
	// These read their files on the first call: a destroy must work without those.
	Values    func() (draft.Values, error)
	Promise   func() (draft.Promise, error)
	Expected  func() (*dependency.Link, error)
	manifests func() (*fetch.Manifests, error)

	raw   property.Map
	files Files
	// Check leaves these: what it gave the engine, and what the chart's Secrets will hold, as far as it has found out.
	stored     property.Map
	secretData []string
}

// Decode returns inputs even if some are not valid.
func Decode(raw property.Map, files Files) (*Inputs, props.Failures) {
	in := &Inputs{raw: WithKubeconfigAsText(unshield(raw)), files: files}
	_, in.Literal = raw.GetOk(ManifestsMark)
	in.Values = once(in, readValues)
	in.Promise = once(in, readPromise)
	in.Expected = once(in, readExpected)
	in.manifests = once(in, readManifests)

	var d props.Decoder
	d.Decode(in.Fields(), in.raw.Delete(ChartDigest, ChartVersion, DependencyAPIs, renderedObjects))
	// A preview gives these the benefit of the doubt.
	in.Policy.TakeOwnership = in.Policy.TakeOwnership || in.Unknown("takeOwnership")
	in.Policy.CreateNamespace = in.Policy.CreateNamespace || in.Unknown("createNamespace")
	for name := range in.Exports {
		if props.At(in.raw, "exports", name).HasComputed() {
			// Such a query leads nowhere, and so is no value's.
			in.Exports[name] = export.Query{}
		}
	}
	return in, append(d.Failures, validate(in)...)
}

func once[T any](in *Inputs, read func(*Inputs) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) { return read(in) })
}

// Raw returns the inputs as properties, with what Check has added.
func (in *Inputs) Raw() property.Map { return in.raw }

// Are reports whether these are the inputs that the engine has sent.
func (in *Inputs) Are(raw property.Map) bool {
	return raw.Equals(in.stored) || in.raw.Equals(unshield(raw))
}

// Same reports whether other inputs agree with these in some, and in what is secret in those.
func (in *Inputs) Same(other *Inputs, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !in.raw.Get(name).Equals(other.raw.Get(name)) })
}

// Has reports whether an input is set, if only to an unknown value.
func (in *Inputs) Has(name string) bool { return !in.raw.Get(name).IsNull() }

// Text returns an input that is a string, or a part of one, as in "repositoryOpts.repo". It is empty if that is unknown.
func (in *Inputs) Text(path string) string { return props.Text(in.raw, strings.Split(path, ".")...) }

// Unknown reports whether any part of some inputs is unknown.
func (in *Inputs) Unknown(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return props.At(in.raw, strings.Split(path, ".")...).HasComputed() })
}

// UnknownRelease reports whether the release's name or namespace is unknown.
func (in *Inputs) UnknownRelease() bool { return in.Unknown("name", "namespace") }

// Set is how Check settles or adds an input. The value is plain data, props.Unknown or the result of Secret. nil removes it.
func (in *Inputs) Set(name string, value any) {
	in.raw = in.raw.Delete(name)
	if value != nil {
		in.raw = in.raw.Set(name, props.From(value))
	}
	fields := slices.DeleteFunc(in.Fields(), func(f spec.Field) bool { return f.Name != name })
	new(props.Decoder).Decode(fields, in.raw)
}

// Secret marks a value for Set.
func Secret(value any) any { return props.From(value).WithSecret(true) }

// Either picks the words for a Chart or for a Manifests.
func (in *Inputs) Either(chart, manifests string) string {
	if in.Literal {
		return manifests
	}
	return chart
}

// None returns the defaults, for a Release whose inputs the engine doesn't show.
func None() *Inputs {
	in, _ := Decode(property.Map{}, Files{})
	return in
}

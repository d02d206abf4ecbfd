package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/lifecycle"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/source"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// The inputs that Check adds, so that a change in what they sum up shows in Pulumi's diff.
const (
	chartDigest    = "chartDigest"
	chartVersion   = "chartVersion"
	dependencyAPIs = "dependencyApis"
)

// inputs are a release's inputs. Values and assets stay in raw until they are needed: a destroy must work without them.
type inputs struct {
	raw property.Map

	Chart          string `json:"chart"`
	Version        string `json:"version"`
	RepositoryOpts struct {
		Repo     string `json:"repo"`
		Username string `json:"username"`
		Password string `json:"password"`
	} `json:"repositoryOpts"`
	Devel            bool `json:"devel"`
	PlainHTTP        bool `json:"plainHttp"`
	Verify           bool `json:"verify"`
	DependencyUpdate bool `json:"dependencyUpdate"`

	Name            string `json:"name"`
	Namespace       string `json:"namespace"`
	CreateNamespace bool   `json:"createNamespace"`
	Kubeconfig      string `json:"kubeconfig"`

	PostRenderer *render.PostRenderer `json:"postRenderer"`
	Description  string               `json:"description"`
	Labels       map[string]string    `json:"labels"`

	Timeout      int          `json:"timeout"`
	SkipAwait    bool         `json:"skipAwait"`
	WaitForJobs  bool         `json:"waitForJobs"`
	Readiness    []ready.Rule `json:"readiness"`
	DisableHooks bool         `json:"disableHooks"`
	Atomic       bool         `json:"atomic"`
	MaxHistory   int          `json:"maxHistory"`

	SkipCRDs     bool            `json:"skipCrds"`
	CRDPolicy    apply.CRDPolicy `json:"crdPolicy"`
	ExpectedAPIs []string        `json:"expectedApis"`

	IgnoreDrift             drift.Rules `json:"ignoreDrift"`
	TakeOwnership           bool        `json:"takeOwnership"`
	AllowDestructiveReplace bool        `json:"allowDestructiveReplace"`
}

func decodeInputs(raw property.Map) (*inputs, []p.CheckFailure) {
	in := &inputs{raw: raw}
	var d decoder
	d.into(in, spec.Inputs, raw.Delete(chartDigest, chartVersion, dependencyAPIs))
	d.refuseEmptyKubeconfig(raw)
	d.checkAPINames("expectedApis", in.ExpectedAPIs)
	if in.Timeout == 0 {
		d.fail("timeout", "timeout must be at least 1 second")
	}
	for i, rule := range in.Readiness {
		if err := rule.Validate(); err != nil && !in.unknown("readiness") {
			d.fail(fmt.Sprintf("readiness[%d]", i), "readiness[%d]: %v", i, err)
		}
	}
	for name, value := range in.Labels {
		if release.Reserved(name) {
			d.fail("labels", "the label %s is reserved for Helm or this provider", name)
		}
		for _, problem := range slices.Concat(validation.IsQualifiedName(name), validation.IsValidLabelValue(value)) {
			d.fail("labels", "the label %s is not valid: %s", name, problem)
		}
	}
	return in, d.failures
}

var apiName = regexp.MustCompile(`^([a-z0-9.-]+/)?v[a-z0-9]+(/[A-Z]\w*)?$`)

func (d *decoder) checkAPINames(path string, names []string) {
	for _, name := range names {
		if !apiName.MatchString(name) {
			d.fail(path, "%s holds %q, which is neither group/version nor group/version/Kind", path, name)
		}
	}
}

// unknown reports whether any part of the named inputs is unknown.
func (in *inputs) unknown(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return in.raw.Get(name).HasComputed() })
}

func (in *inputs) release() object.Release {
	return object.Release{Namespace: in.Namespace, Name: in.Name}
}

func (in *inputs) settings() apply.Settings {
	return apply.Settings{
		Timeout: time.Duration(in.Timeout) * time.Second, SkipAwait: in.SkipAwait, DisableHooks: in.DisableHooks,
		TakeOwnership: in.TakeOwnership || in.unknown("takeOwnership"), CRDs: in.CRDPolicy, IgnoreDrift: in.IgnoreDrift,
		Readiness: ready.Policy{Rules: in.Readiness, WaitForJobs: in.WaitForJobs},
	}
}

// chartUnknown reports whether it is not yet known which chart is meant.
func (in *inputs) chartUnknown() bool {
	return in.unknown("chart", "version", "devel", "dependencyUpdate") || at(in.raw, "repositoryOpts", "repo").IsComputed()
}

func (in *inputs) source() (source.Spec, error) {
	s := source.Spec{
		Chart: in.Chart, Version: in.Version, Devel: in.Devel, PlainHTTP: in.PlainHTTP, Verify: in.Verify, DependencyUpdate: in.DependencyUpdate,
		Repo: in.RepositoryOpts.Repo, Username: in.RepositoryOpts.Username, Password: in.RepositoryOpts.Password,
	}
	for into, path := range map[*[]byte][]string{
		&s.Keyring: {"keyring"}, &s.CA: {"repositoryOpts", "caFile"}, &s.Cert: {"repositoryOpts", "certFile"}, &s.Key: {"repositoryOpts", "keyFile"},
	} {
		if value := at(in.raw, path...); value.IsAsset() {
			var err error
			if *into, err = readAsset(value.AsAsset()); err != nil {
				return s, fmt.Errorf("%s: %w", path[len(path)-1], err)
			}
		}
	}
	return s, nil
}

// options digests each set option that affects the render or the record. A path, a credential or a wait never does.
func (in *inputs) options() map[string]string {
	options := map[string]string{}
	note := func(name string, set bool, value any) {
		if in.unknown(name) {
			options[name] = "unknown"
		} else if set {
			options[name] = object.Digest(value)
		}
	}
	note("skipCrds", in.SkipCRDs, true)
	note("description", in.Description != "", in.Description)
	note("labels", len(in.Labels) > 0, in.Labels)
	note("crdPolicy", cmp.Or(in.CRDPolicy.Upgrade, "safe") != "safe", in.CRDPolicy.Upgrade)
	if program := in.PostRenderer; program != nil || in.unknown("postRenderer") {
		program = cmp.Or(program, &render.PostRenderer{})
		note("postRenderer", true, append([]string{program.Command}, program.Args...))
	}
	return options
}

// decisive gathers all that decides an update.
func (in *inputs) decisive(values draft.Values) (lifecycle.Inputs, error) {
	merged, err := values.Merged()
	if err != nil {
		return lifecycle.Inputs{}, err
	}
	encoded, err := json.Marshal(merged)
	return lifecycle.Inputs{ChartDigest: textAt(in.raw, chartDigest), Values: encoded, Options: in.options()}, err
}

// draft is the input of a render. An unknown name or namespace gets a stand-in.
func (in *inputs) draft(chart *source.Chart, values draft.Values) draft.Input {
	input := draft.Input{
		Chart: chart, Values: values, SkipCRDs: in.SkipCRDs, PostRenderer: in.PostRenderer, Settings: in.settings(),
		Release: object.Release{Namespace: cmp.Or(in.Namespace, "unknown"), Name: cmp.Or(in.Name, "unknown")},
		Unnamed: in.unknown("name", "namespace"),
	}
	if in.unknown("postRenderer") {
		input.PostRenderer, input.Values.Blind = nil, true
	}
	return input
}

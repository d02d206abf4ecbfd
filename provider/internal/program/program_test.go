package program

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

const (
	web  = urn.URN("urn:pulumi:dev::shop::helmchain:index:Chart$helmchain:index:Release::web")
	twin = urn.URN("urn:pulumi:dev::shop::helmchain:index:Chart$helmchain:index:Release::twin")
)

// kubeconfig leads nowhere, and the runs of these tests are offline.
const kubeconfig = `{apiVersion: v1, kind: Config, current-context: a, clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}],
contexts: [{name: a, context: {cluster: a, namespace: of-context}}]}
`

func fromYAML(t *testing.T, text string) map[string]any {
	t.Helper()
	plain := map[string]any{}
	require.NoError(t, yaml.Unmarshal([]byte(text), &plain))
	return plain
}

// offlineRun is the preview of a provider with some settings.
func offlineRun(t *testing.T, settings string) *Run {
	t.Helper()
	config, failures := input.DecodeConfig(props.From(fromYAML(t, settings)).AsMap().Set("previewMode", props.From("offline")))
	require.Empty(t, failures)
	run := New("", cli.Flags{})
	run.Configure(Provider{URN: "urn:pulumi:dev::shop::pulumi:providers:helmchain::default", ID: "id"}, config, nil)
	run.SetStack(NewStack(nil, nil, nil))
	return run
}

// manifests returns inputs that need no chart's source.
func manifests(t *testing.T, run *Run, text string) *input.Inputs {
	t.Helper()
	plain := fromYAML(t, `{__manifests: true, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}]}`)
	for name, value := range fromYAML(t, text) {
		if plain[name] = value; value == "?" {
			plain[name] = props.Unknown
		}
	}
	in, failures := input.Decode(props.From(plain).AsMap(), run.Files)
	require.Empty(t, failures)
	return in
}

func withoutKubeconfig(t *testing.T) { t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none")) }

func TestCheckSettlesTheNamespace(t *testing.T) {
	withoutKubeconfig(t)
	own := &spec.KubernetesSettings{Kubeconfig: kubeconfig}
	for name, c := range map[string]struct {
		settings, inputs, before string
		kubernetes               *KubernetesProvider
		want                     string
	}{
		"nothing names one":                 {want: "default"},
		"the context does":                  {kubernetes: &KubernetesProvider{Settings: own}, want: "of-context"},
		"the provider does":                 {settings: `{namespace: ours}`, kubernetes: &KubernetesProvider{Settings: own}, want: "ours"},
		"the kubernetes provider does":      {settings: `{namespace: ours}`, kubernetes: &KubernetesProvider{Namespace: "theirs"}, want: "theirs"},
		"that has no say":                   {inputs: `{kubeconfig: ./none}`, kubernetes: &KubernetesProvider{Namespace: "theirs"}, want: "default"},
		"its context is unknown":            {kubernetes: &KubernetesProvider{Unknown: true}},
		"a default sticks":                  {settings: `{namespace: ours}`, before: `{namespace: held}`, want: "held"},
		"even beside an unknown one":        {before: `{namespace: held}`, kubernetes: &KubernetesProvider{UnknownNamespace: true}, want: "held"},
		"the input wins over what was held": {inputs: `{namespace: asked}`, before: `{namespace: held}`, want: "asked"},
	} {
		run := offlineRun(t, c.settings)
		Declare(run, web, Declaration{Preview: true, Kubernetes: c.kubernetes})
		in := manifests(t, run, c.inputs)
		var before *input.Inputs
		if c.before != "" {
			before = manifests(t, run, c.before)
		}
		failures, err := Check(t.Context(), run, web, in, before, nil)
		require.NoError(t, errors.Join(err, failures.Err()), name)
		assert.Equal(t, object.Release{Name: "web", Namespace: c.want}, in.Release, name)
		assert.Equal(t, c.want == "", in.Unknown("namespace"), name)
	}
}

func TestCheckRefusesWhatCannotBeARelease(t *testing.T) {
	withoutKubeconfig(t)
	for _, c := range []struct {
		inputs     string
		kubernetes *KubernetesProvider
		want       string
	}{
		{inputs: `{name: web.eu}`},
		{inputs: `{name: Web}`, want: "can't name a Helm release"},
		{inputs: `{name: ` + strings.Repeat("a", 53) + `}`},
		{inputs: `{name: ` + strings.Repeat("a", 54) + `}`, want: "can't name a Helm release"},
		{inputs: `{namespace: a.b}`, want: "can't name a namespace"},
		{inputs: `{name: twin, namespace: other}`},
		{inputs: `{name: twin, namespace: "?"}`},
		{inputs: `{name: twin}`, want: "is also the release of"},
		{kubernetes: &KubernetesProvider{RendersYAML: true}, want: "renders YAML and has no cluster"},
		{kubernetes: &KubernetesProvider{EmptyKubeconfig: true}, want: "is empty"},
		{kubernetes: &KubernetesProvider{EmptyKubeconfig: true}, inputs: `{kubeconfig: ./own}`},
	} {
		run := offlineRun(t, "")
		_, err := Check(t.Context(), run, twin, manifests(t, run, ""), nil, nil)
		require.NoError(t, err)
		Declare(run, web, Declaration{Preview: true, Kubernetes: c.kubernetes})
		failures, err := Check(t.Context(), run, web, manifests(t, run, c.inputs), nil, nil)
		require.NoError(t, err)
		if c.want == "" {
			assert.Empty(t, failures, c.inputs)
		} else {
			assert.ErrorContains(t, failures.Err(), c.want)
		}
	}
}

// checkedCall takes a Chart of a preview as far as its Diff.
func checkedCall(t *testing.T, inputs string, before *input.Inputs, state *release.State) Call {
	t.Helper()
	run := offlineRun(t, "")
	Declare(run, web, Declaration{Preview: true})
	in := manifests(t, run, inputs)
	failures, err := Check(t.Context(), run, web, in, before, state)
	require.NoError(t, errors.Join(err, failures.Err()))
	return NewCall(t.Context(), run, web, in, state)
}

func TestDiffTellsAnUpdateFromAReplacement(t *testing.T) {
	withoutKubeconfig(t)
	first := checkedCall(t, "", nil, nil)
	written, err := Create(t.Context(), first, Write{Preview: true})
	require.NoError(t, err)

	const other = `{objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}]}`
	for _, c := range []struct {
		inputs   string
		ignored  []string
		replaces []string
		updates  bool
	}{
		{inputs: `{timeout: 9}`},
		{inputs: other, updates: true},
		{inputs: `{name: other}`, replaces: []string{"name"}},
		{inputs: `{name: other, namespace: other}`, replaces: []string{"name", "namespace"}},
		{inputs: `{name: "?"}`, updates: true},
		{inputs: `{kustomize: "?"}`, updates: true},
		{inputs: `{kustomize: "?"}`, ignored: []string{"*"}},
	} {
		d, err := Diff(t.Context(), checkedCall(t, c.inputs, first.in, &written.Forecast.State), first.in, c.ignored)
		require.NoError(t, err)
		assert.Equal(t, c.replaces, d.Replaces, c.inputs)
		assert.Equal(t, len(c.replaces) > 0, d.DeleteFirst, c.inputs)
		assert.Equal(t, c.updates, len(d.Reasons) > 0, c.inputs)
	}
}

func TestAChartWhoseDependencyFailedIsNeverWritten(t *testing.T) {
	withoutKubeconfig(t)
	for _, preview := range []bool{true, false} {
		run := offlineRun(t, "")
		Declare(run, web, Declaration{Preview: preview})
		// The engine skips Check for it.
		written, err := Create(t.Context(), NewCall(t.Context(), run, web, manifests(t, run, ""), nil), Write{Preview: preview})
		assert.Zero(t, written)
		assert.Equal(t, !preview, err != nil)
		assert.True(t, run.Journal.Members()[0].Failed)
	}
}

func TestAReleaseStaysWhileItsSuccessorHasFailed(t *testing.T) {
	t.Parallel()
	held := object.Release{Namespace: "shop", Name: "web"}
	for _, c := range []struct {
		member journal.Member
		stays  bool
	}{
		{journal.Member{Resource: "self", Failed: true}, true},
		{journal.Member{Resource: "self"}, false},
		{journal.Member{Resource: "renamed", Release: held, Failed: true}, true},
		{journal.Member{Resource: "renamed", Release: held}, false},
		{journal.Member{Resource: "other", Failed: true}, false},
	} {
		assert.Equal(t, c.stays, refuseIfSuccessorFailed([]journal.Member{c.member}, "self", held) != nil, c.member)
	}
}

func TestTheReportSaysWhatBecameOfAResourceThatWasNotWritten(t *testing.T) {
	t.Parallel()
	asked := progress{asked: true}
	for want, res := range map[review.Action]resource{
		review.Skipped:   {},
		review.Unchanged: {progress: asked},
		review.Unknown:   {progress: asked, account: account{Release: review.Release{Error: "refused"}}},
		review.Upgrade:   {progress: asked, account: account{Release: review.Release{Action: review.Upgrade, Error: "refused"}}},
	} {
		res.urn = web
		entry := entryFor(&res)
		assert.Equal(t, want, entry.Action)
		assert.Equal(t, "urn:pulumi:dev::shop::helmchain:index:Chart::web", entry.URN)
	}
}

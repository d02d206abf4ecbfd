package render

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

type files = map[string]string

const metadata = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

func chartOf(t *testing.T, contents files) *Chart {
	t.Helper()
	return chartFor(t, engine.Helm3, contents)
}

func chartFor(t *testing.T, helm engine.Version, contents files) *Chart {
	t.Helper()
	folder := t.TempDir()
	contents["Chart.yaml"] = cmp.Or(contents["Chart.yaml"], metadata)
	for name, text := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	loaded, err := source.NewFetcher().Fetch(t.Context(), source.Spec{Chart: folder, Helm: helm})
	require.NoError(t, err)
	return &Chart{helm: helm, chart: loaded.Root}
}

func install(t *testing.T) Options {
	base, err := model.Offline("1.30.2", nil)
	require.NoError(t, err)
	m := model.New(base, nil)
	return Options{
		Release: object.Release{Namespace: "shop", Name: "web"}, Revision: 1, Install: true, Timeout: time.Hour,
		KubeVersion: m.Version, APIVersions: m.APIs.Names(), Lookups: m.Lookups(t.Context(), false),
	}
}

func rendered(t *testing.T, c *Chart, options Options) *Result {
	t.Helper()
	result, err := c.Render(t.Context(), options)
	require.NoError(t, err)
	return result
}

func named(kind, name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}}", kind, name)
}

func TestManifestIsWrittenAsHelmStoresIt(t *testing.T) {
	t.Parallel()
	result := rendered(t, chartOf(t, files{
		"templates/a.yaml":               named("Service", "a") + "\n---\n" + named("Secret", "b"),
		"templates/NOTES.txt":            "own notes",
		"charts/sub/Chart.yaml":          "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/sub/templates/NOTES.txt": "not: [yaml",
	}), install(t))
	const source = "---\n# Source: app/templates/a.yaml\n"
	assert.Equal(t, source+named("Secret", "b")+"\n"+source+named("Service", "a")+"\n", result.Text)
	assert.Equal(t, "own notes", result.Notes)
	reread, err := object.ParseManifest(result.Text)
	require.NoError(t, err)
	assert.Equal(t, reread, result.Objects)
}

func TestTemplatesSeeTheReleaseAndTheModel(t *testing.T) {
	t.Parallel()
	c := chartOf(t, files{"templates/NOTES.txt": `{{ .Release.Namespace }}/{{ .Release.Name }} {{ .Release.Revision }} {{ .Release.IsUpgrade }} ` +
		`{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }} {{ .Capabilities.APIVersions.Has "policy/v1beta1" }} ` +
		`{{ (lookup "v1" "Namespace" "" "default").metadata.name }} {{ lookup "example.com/v1" "Widget" "" "" }}`})
	options := install(t)
	assert.Regexp(t, `^shop/web 1 false .*v1.30.2.* true false default map\[\]$`, rendered(t, c, options).Notes)
	options.Revision, options.Install = 2, false
	assert.Contains(t, rendered(t, c, options).Notes, "shop/web 2 true")
}

func TestFailuresKeepTheirTypeAcrossTheWorker(t *testing.T) {
	t.Parallel()
	for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
		failure := func(contents files) error {
			_, err := chartFor(t, helm, contents).Render(t.Context(), install(t))
			return err
		}
		for template, cause := range map[string]engine.Cause{
			`{{ if }}`: engine.Syntax, `{{ nothing }}`: engine.Syntax,
			`{{ fail "parse error at (hidden)" }}`: engine.Refusal, `{{ tpl "{{ required \"hidden\" nil }}" . }}`: engine.Refusal,
			`{{ .Values.a.b }}`: engine.Fault, `{{ include "execution error at (hidden)" . }}`: engine.Fault, `{{ tpl "{{ hidden }}" . }}`: engine.Fault,
		} {
			var typed *engine.TemplateError
			require.ErrorAs(t, failure(files{"templates/a.yaml": template}), &typed, template)
			assert.Equal(t, cause, typed.Cause, template)
			assert.Contains(t, typed.Site(), "app/templates/a.yaml:1", template)
			assert.NotContains(t, typed.Site(), "hidden", template)
		}
		assert.ErrorAs(t, failure(files{"templates/a.yaml": "a: ["}), new(*object.SyntaxError))
		assert.ErrorAs(t, failure(files{"values.schema.json": `{"required": ["a"]}`}), new(*engine.SchemaError))
	}
}

func TestEveryAPIIsServedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for _, helm := range []engine.Version{engine.Helm3, engine.Helm4} {
		c := chartFor(t, helm, files{"templates/NOTES.txt": `{{ with .Capabilities }}{{ .APIVersions.Has "made.up/v1" }} {{ .KubeVersion.GitVersion }}{{ end }}`})
		options := install(t)
		assert.Equal(t, "false v1.30.2", rendered(t, c, options).Notes)
		options.EveryAPI = true
		assert.Equal(t, "true v1.30.2", rendered(t, c, options).Notes)
	}
}

func TestChartsOwnRequirementsAreEnforced(t *testing.T) {
	t.Parallel()
	options := install(t)
	rendered(t, chartOf(t, files{"Chart.yaml": metadata + "kubeVersion: '>=1.30'"}), options)
	_, err := chartOf(t, files{"Chart.yaml": metadata + "kubeVersion: '>=1.31'"}).Render(t.Context(), options)
	assert.ErrorIs(t, err, ErrKubeVersion)
	assert.ErrorContains(t, err, ">=1.31, and the cluster runs v1.30.2")

	for running, want := range map[string]string{
		"v1.34.3+k3s1":        "",
		"v1.34.3-eks-1a2b3c4": "-eks-1a2b3c4 counts as a prerelease",
		"v1.34.3-gke.100":     "-gke.100 counts as a prerelease",
		"v1.24.3-gke.100":     "the cluster runs v1.24.3-gke.100$",
	} {
		managed := options
		managed.KubeVersion.GitVersion = running
		_, err = chartOf(t, files{"Chart.yaml": metadata + "kubeVersion: '>=1.25.0'"}).Render(t.Context(), managed)
		if want == "" {
			assert.NoError(t, err, running)
		} else if assert.ErrorIs(t, err, ErrKubeVersion, running) {
			assert.Regexp(t, want, err.Error())
		}
	}

	strict := chartOf(t, files{"values.schema.json": `{"required": ["hostname"]}`})
	_, err = strict.Render(t.Context(), options)
	assert.ErrorContains(t, err, "hostname")
	options.SkipSchema = true
	rendered(t, strict, options)
}

func TestChartOverTheObjectLimitIsRefused(t *testing.T) {
	t.Parallel()
	_, err := decodeFiles(engines.Of(engine.Helm3), Options{}, files{"app/templates/a.yaml": strings.Repeat("---\nkind: A\n", 2*MaxObjects+1)})
	assert.ErrorContains(t, err, "the limit is 10000")
}

func TestCRDsFolderIsNotTemplatedAndItsFirstCopyWins(t *testing.T) {
	t.Parallel()
	crd := func(note string) string {
		return "apiVersion: apiextensions.k8s.io/v1\r\nkind: CustomResourceDefinition\r\nmetadata: {name: a, namespace: " + note + "}\r\nnote: '{{ " + note + " }}'\r\n"
	}
	crds, err := chartOf(t, files{"crds/a.yaml": "\ufeff" + crd("first") + "---\r\n" + crd("second")}).CRDs()
	require.NoError(t, err)
	require.Len(t, crds, 1)
	assert.Equal(t, object.Key{GroupKind: object.CRD, Name: "a"}, crds[0].Key())
	assert.Equal(t, "{{ first }}", crds[0].Object["note"])
}

func TestShiftClockMovesOnlyCallsOfNow(t *testing.T) {
	t.Parallel()
	c := chartOf(t, files{"values.yaml": "now: value", "templates/NOTES.txt": `now {{ "now" }} {{ .Values.now }} {{ $now := 1 }}{{ $now }}|{{ now | date "2006" }}`})
	_, year, _ := strings.Cut(rendered(t, c, install(t)).Notes, "|")
	c.ShiftClock()
	text, shifted, _ := strings.Cut(rendered(t, c, install(t)).Notes, "|")
	assert.Equal(t, "now now value 1", text)
	assert.Greater(t, shifted, year)
}

func TestMentionedAPIsAreTheQuotedOnes(t *testing.T) {
	t.Parallel()
	c := chartOf(t, files{"templates/a.yaml": `{{ has "example.com/v1" }} 'example.org/v2beta1/Widget' example.net/v1 "example.com/name"`})
	assert.Equal(t, []string{"example.com/v1", "example.org/v2beta1/Widget"}, c.MentionedAPIs())
}

func TestAPostRendererThatUsesAFileOfItsOwnNeverRunsBesideItself(t *testing.T) {
	t.Parallel()
	post := &PostRenderer{Command: "sh", Args: []string{"-c", `cat > "$0"; sleep 0.1; cat "$0"`, filepath.Join(t.TempDir(), "all.yaml")}}
	var runs sync.WaitGroup
	for _, manifest := range []string{"a: 1", "b: 2", "c: 3"} {
		runs.Go(func() {
			output, err := post.run(t.Context(), manifest, time.Minute)
			assert.NoError(t, err)
			assert.Equal(t, manifest, output)
		})
	}
	runs.Wait()
}

func TestPostRendererRewritesTheManifestOrFailsTheRender(t *testing.T) {
	t.Parallel()
	through := func(script string) (*Result, error) {
		options := install(t)
		options.PostRenderer = &PostRenderer{Command: "sh", Args: []string{"-c", script}}
		return chartOf(t, files{"templates/a.yaml": named("Secret", "before")}).Render(t.Context(), options)
	}
	result, err := through("sed s/before/after/")
	require.NoError(t, err)
	assert.Equal(t, "after", result.Objects[0].GetName())
	assert.Contains(t, result.Text, "after")

	for script, reason := range map[string]string{
		"echo no patch >&2; exit 3": "exit status 3: no patch",
		"yes":                       "post-renderer sh wrote more than the limit of 32 MiB",
		"yes >&2":                   "post-renderer sh wrote more than the limit of 32 MiB",
		"true":                      "wrote nothing",
		"echo 'a: ['":               "reading the post-renderer's output",
	} {
		_, err := through(script)
		assert.ErrorContains(t, err, reason)
	}
}

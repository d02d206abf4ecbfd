package render

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
	templates "helm.sh/helm/v3/pkg/engine"
	"k8s.io/client-go/dynamic"
)

const endless = `{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}`

func renderNotes(t *testing.T, ctx context.Context, notes string, options Options) (*Result, error) {
	t.Helper()
	return chartOf(t, files{"templates/NOTES.txt": notes}).Render(ctx, options)
}

func TestRunawayTemplatesGetAShortError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ template, reason string }{
		"recursive tpl":     {`{{ tpl "{{ tpl .t . }}" (dict "t" "{{ tpl .t . }}") }}`, "limit of 512 MiB of memory"},
		"one huge text":     {`{{ repeat 2000000000 "x" | len }}`, "limit of 512 MiB of memory"},
		"a map in itself":   {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, "limit of 512 MiB of memory"},
		"long output":       {`{{ repeat 33554433 "x" }}`, "the templates wrote more than the limit of 32 MiB"},
		"dense YAML":        {`[{{ repeat 10000000 "a," }}]`, "reading its 19 MiB of YAML needs more than the limit of 512 MiB"},
		"recursive include": {`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, `(?s)NOTES\.txt:1:47.*\(998 more calls\).*nested reference name: a`},
	} {
		_, err := renderNotes(t, t.Context(), c.template, install(t))
		require.Error(t, err, name)
		require.Less(t, len(err.Error()), 1000, name)
		assert.Regexp(t, c.reason, err.Error(), name)
	}
	output, err := chartOf(t, files{"templates/NOTES.txt": `{{ repeat 33554432 "x" }}`}).execute(t.Context(), install(t))
	require.NoError(t, err)
	assert.Equal(t, MaxOutput, output.size())
	_, err = renderNotes(t, t.Context(), `{{ repeat 6000000 "x" }}`, install(t))
	assert.NoError(t, err, "a long text that is cheap to parse")
}

// onLookup calls a function whenever a template looks something up.
type onLookup func()

func (call onLookup) GetClientFor(string, string) (dynamic.NamespaceableResourceInterface, bool, error) {
	call()
	return relay{ask: func(query) *answer { return &answer{} }}, false, nil
}

const lookUp = `{{ $_ := lookup "v1" "Node" "" "a" }}`

func TestAnEndlessTemplateEndsWithItsContext(t *testing.T) {
	t.Parallel()
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	options := install(t)
	options.Lookups = onLookup(func() { cancel(interrupted) })
	_, err := renderNotes(t, ctx, lookUp+endless, options)
	assert.Equal(t, interrupted, err)
}

func TestALookupMayRenderWhileEveryWorkerIsBusy(t *testing.T) {
	t.Parallel()
	options, depth := install(t), 0
	options.Lookups = onLookup(func() {
		if depth++; depth <= cap(workers.idle) {
			_, err := renderNotes(t, Awaited(t.Context()), lookUp, options)
			assert.NoError(t, err)
		}
	})
	_, err := renderNotes(t, t.Context(), lookUp, options)
	require.NoError(t, err)
	assert.Greater(t, depth, cap(workers.idle))
}

func TestAWorkerThatDiesFailsOnlyARenderThatItHadTaken(t *testing.T) {
	t.Parallel()
	own := newPool(1, MaxWorkers)
	idle := func() (kill func()) {
		w, err := own.take(t.Context())
		require.NoError(t, err)
		own.put(w)
		return func() {
			require.NoError(t, w.command.Process.Signal(os.Kill))
			require.Eventually(t, func() bool { return send(w.orders, order{}) != nil }, time.Minute, time.Millisecond)
		}
	}
	chart := chartOf(t, files{"templates/NOTES.txt": lookUp}).chart
	run := func(lookups onLookup) error {
		_, err := own.run(t.Context(), &job{chart: chart}, lookups, time.Hour)
		return err
	}
	idle()()
	assert.NoError(t, run(func() {}), "killed while idle")
	assert.ErrorContains(t, run(idle()), "the templates' process ended", "killed at its work")
	assert.NoError(t, run(func() {}))
}

func TestAWorkerSeesWhatHelmsEngineSeesInProcess(t *testing.T) {
	t.Parallel()
	const dump = `{{ printf "%#v" .Values }} {{ printf "%#v %#v %#v" .Chart.Keywords .Chart.Sources .Chart.Annotations }} {{ toJson .Chart }}
{{ printf "%#v" .Files }} {{ .Subcharts.sub.Values }} {{ .Release }} {{ lookup "v1" "Namespace" "ignored" "default" }}
{{ lookup "v1" "Namespace" "" "" }} {{ lookup "v1" "Secret" "a" "" }} {{ lookup "v1" "Secret" "a" "b" }} {{ lookup "no/v1" "Such" "" "" }}`
	c := chartOf(t, files{
		"Chart.yaml": metadata + "keywords: []\nannotations: {}\n", "templates/NOTES.txt": dump, "empty": "", "binary": "\xff\x00",
		"values.yaml":           "{dropped: 1, kept: null, global: {a: []}}",
		"charts/sub/Chart.yaml": strings.Replace(metadata, "app", "sub", 1),
	})
	c.values = map[string]any{
		"dropped": nil, "list": []any{}, "map": map[string]any{}, "no list": []any(nil), "nested": []any{nil, []any{}, false, ""},
		"float": 0.0, "integer": int64(math.MinInt64), "unsigned": uint64(math.MaxUint64),
	}
	options := install(t)
	release := chartutil.ReleaseOptions{Name: "web", Namespace: "shop", Revision: 1, IsInstall: true}
	native := engine.ToNative[*chart.Chart](c.chart)
	values, err := chartutil.ToRenderValues(native, c.values, release, nil)
	require.NoError(t, err)
	want, err := templates.RenderWithClientProvider(native, values, options.Lookups)
	require.NoError(t, err)
	assert.Equal(t, want["app/templates/NOTES.txt"], rendered(t, c, options).Notes)
}

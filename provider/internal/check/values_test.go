package check

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

func TestValues(t *testing.T) {
	chart := list(ConfigMap("settings", `replicas: "{{ .Values.replicas }}", probe: {{ toJson .Values.probe | quote }},
		{{ if .Values.tls.enabled }} ca: "{{ .Values.tls.ca }}", {{ end }} banner: "{{ tpl .Values.banner . }}", salt: "{{ randAlpha 8 }}{{ now }}"`))
	files := Files{"values.yaml": "{replicas: 1, tls: {enabled: false}, banner: hello, probe: {httpGet: {port: 80} }, legacy: true}"}
	// given takes values files.
	given := func(texts ...string) func(*scene) {
		return func(s *scene) {
			s.input = func(in *draft.Input) {
				in.Values = draft.Values{}
				for _, text := range texts {
					file := values.File{Data: []byte(text)}
					layer, err := values.Parse(file)
					require.NoError(t, err)
					in.Values.Layers = append(in.Values.Layers, layer)
					in.Values.Files = append(in.Values.Files, file)
				}
			}
		}
	}
	inline := func(v draft.Values) func(*scene) {
		return func(s *scene) { s.input = func(in *draft.Input) { in.Values = v } }
	}
	layer := func(fields map[string]any) draft.Values { return draft.Values{Layers: []map[string]any{fields}} }
	after := func(templates ...string) func(*scene) {
		return withRelease(func(r *Release) {
			var charts []*engine.Chart
			for _, template := range templates {
				charts = append(charts, New(t, nil, template).Renumbered("0.9.0", "").Root)
			}
			r.EarlierCharts = slices.Values(charts)
		})
	}
	withSchema := func(schema string) func(*scene) {
		return func(s *scene) { s.files = Files{"values.yaml": files["values.yaml"], "values.schema.json": schema} }
	}
	with := func(changes ...func(*scene)) scene {
		s := scene{chart: chart, files: files}
		for _, change := range changes {
			change(&s)
		}
		return s
	}
	const noEffect = `: the chart doesn't read it, so it has no effect: `
	secret := map[string]any{"tls": map[string]any{"enabeld": draft.Secret{Value: "yes"}}}

	runRows(t, map[string]row{
		"a misspelt key": {
			scene: with(given("replcas: 2")),
			want:  list(`^warning: value replcas` + noEffect + `did you mean replicas\? \[values\]$`),
			twin:  given("replicas: 2"),
		},
		"in an update": {
			scene: with(given("colour: red"), func(s *scene) { s.update = true }),
			want:  list(`^warning: value colour` + noEffect + `correct it or remove it`),
			twin:  given("{}"),
		},
		"with skipChecks": {
			scene: with(given("colour: red"), withRelease(skipping("quota"))),
			want:  list(`value colour` + noEffect),
			twin: withRelease(func(r *Release) {
				skipping("values")(r)
				r.EarlierCharts = func(func(*engine.Chart) bool) { t.Error("a skipped check has fetched a chart") }
			}),
		},
		"a chart that passes all its values on": {
			scene: with(withChart(ConfigMap("settings", `all: {{ toJson .Values | quote }}`)), given("replcas: 2")),
			want:  list(`^not checked: whether each value has an effect, since `),
			twin:  given("replicas: 1"),
		},
		"a key of a feature that is off": {
			scene: with(given("tls: {CA: a}")),
			want:  list(`value tls.CA` + noEffect + `did you mean tls.ca\?`),
			twin:  given("tls: {ca: a}"),
		},
		"a path given as one key": {
			scene: with(given("tls.enabled: true")),
			want:  list(`value tls\\.enabled` + noEffect + `did you mean tls.enabled, as nested maps\?`),
			twin:  given("probe: {any.key: true}"),
		},
		"a key that is only declared": {
			scene: with(given("legacy: false")),
			want:  list(`value legacy` + noEffect),
			twin:  given("legacy: true"),
		},
		"a key that the deployed version read": {
			scene:    with(given("size: 2"), after("", "{{ .Values.size }}")),
			want:     list(`value size: the chart no longer reads it, though the deployed version 0.9.0 did: see the chart's upgrade notes`),
			twin:     after("{{ .Values.other }}"),
			twinWant: list(`value size` + noEffect),
		},
		"a key that has moved": {
			scene:    with(given("ca: a"), after("{{ .Values.ca }}")),
			want:     list(`value ca: the chart no longer reads it.*did you mean tls.ca\?`),
			twin:     after("{{ .Values.ca }}{{ .Values.tls.ca }}"),
			twinWant: list(`value ca: the chart no longer reads it.*upgrade notes`),
		},
		"a key that the deployed version read, at its default": {
			scene: with(given("legacy: true"), after("{{ .Values.legacy }}")),
			want:  list(`value legacy: the chart no longer reads it`),
			twin:  after("{{ .Values.other }}"),
		},
		"a key that one of the user's templates reads": {
			scene: with(given("{team: a, probe: {path: '{{ .Values.team }}'} }")),
			want:  list(`value team` + noEffect),
			twin:  given("{team: a, banner: '{{ .Values.team }}'}"),
		},
		"a key that only the schema asks for": {
			scene: with(given("accept: true"), withSchema(`{"properties": {"accept": {"const": true}}}`)),
			want:  list(`value accept` + noEffect),
			twin:  withSchema(`{"required": ["accept"]}`),
		},
		"an anchor": {
			scene: with(given("{x-count: &count 2, replicas: 2}")),
			want:  list(`value x-count` + noEffect),
			twin:  given("{x-common: {count: [&count 2]}, replicas: *count}"),
		},
		"a null for a key that is not read": {
			scene: with(given("prob: null")),
			want:  list(`value prob: the chart doesn't read it, so null removes nothing: did you mean probe\?`),
			twin:  given("probe: null"),
		},
		"a null that misses a default": {
			scene: with(given("probe: {httpget: null}")),
			want:  list(`value probe.httpget: null removes nothing, since the chart has no default there: did you mean probe.httpGet\?`),
			twin:  given("probe: {httpGet: null, rollingUpdate: null}"),
		},
		"a null over an earlier file": {
			scene: with(given("probe: {port: null}")),
			want:  list(`value probe.port: null removes nothing.*did you mean probe.httpGet.port\?`),
			twin:  given("probe: {port: 80}", "probe: {port: null}"),
		},
		"a key of a secret map": {
			scene:    with(inline(draft.Values{Layers: []map[string]any{secret}, Public: []map[string]any{{"tls": nil}}})),
			want:     list(`^warning: value tls.\[secret\]` + noEffect + `correct it or remove it \[values\]$`),
			twin:     inline(layer(secret)),
			twinWant: list(`value tls.enabeld` + noEffect + `did you mean tls.enabled\?`),
		},
		"an unknown value that may be a template": {
			scene:    with(inline(layer(map[string]any{"team": "a", "replcas": draft.Unknown{}, "banner": draft.Unknown{}}))),
			want:     list(`value replcas`+noEffect, `^not checked: whether anything reads the values team: `),
			twin:     inline(layer(map[string]any{"team": "a", "replicas": draft.Unknown{}})),
			twinWant: list(`value team` + noEffect),
		},
		"an unknown file": {
			scene: with(inline(draft.Values{Layers: []map[string]any{{"team": "a"}}, UnknownLayer: true})),
			want:  list(`^not checked: whether anything reads the values team: `),
			twin:  inline(draft.Values{Layers: []map[string]any{{"replicas": 2}}, UnknownLayer: true}),
		},
		"a key that only the render shows to be read": {
			// No analysis of each text alone sees a template that is put together from two values.
			scene: with(withChart(ConfigMap("settings", `a: "{{ tpl (join "" .Values.parts) . }}"`)), given(`{parts: ["{", "{ .Values.b }}"], a: 1, b: 1, c: 1}`)),
			want:  list(`value a`+noEffect, `value c`+noEffect),
			twin:  given(`{parts: ["{", "{ .Values.b }}"], b: 1}`),
		},
		"the objects of a Manifests": {
			scene: with(given("settings: " + ConfigMap("settings", ""))),
			want:  list(`value settings` + noEffect),
			twin: func(s *scene) {
				objects := s.input
				s.input = func(in *draft.Input) {
					objects(in)
					in.Chart = source.Literal(nil)
				}
			},
		},
	})
}

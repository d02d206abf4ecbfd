package draft_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

type values = map[string]any

const (
	needsWidgets = `{{ if not (.Capabilities.APIVersions.Has "example.com/v1/Widget") }}{{ fail "install the CRDs first" }}{{ end }}`
	needsLogin   = `{{ if not (lookup "v1" "Secret" "shop" "login") }}{{ fail "no login" }}{{ end }}`
	anySpec      = "{type: object}"
)

func input(t *testing.T, given values, files Files, manifests ...string) draft.Input {
	return draft.Input{
		Chart: New(t, files, manifests...), Values: draft.Values{Layers: []values{given}},
		Release: object.Release{Namespace: "shop", Name: "app"}, Timeout: time.Minute,
	}
}

// offline is the preview of an install with no cluster.
func offline(t *testing.T, dependencies ...model.Dependency) draft.Options {
	base, err := model.Offline("1.34.0", nil)
	require.NoError(t, err)
	return draft.Options{Model: model.New(base, dependencies), Revision: 1, Operation: plan.Install, Preview: true}
}

// online is an upgrade on a cluster that holds some objects in namespace shop.
func online(t *testing.T, manifests ...string) draft.Options {
	return upgradeOn(t, clustertest.New(t, parse(manifests...)...))
}

func upgradeOn(t *testing.T, server *clustertest.Server) draft.Options {
	catalog, err := server.Client.Catalog(t.Context())
	require.NoError(t, err)
	return draft.Options{Model: model.New(model.Live(server.Client, catalog), nil), Revision: 2, Operation: plan.Upgrade, Deployed: true}
}

func parse(manifests ...string) (objects []object.Object) {
	for _, manifest := range manifests {
		objects = append(objects, clustertest.Object(WithMetadata(manifest, "namespace: shop")))
	}
	return objects
}

func bringsWidgets() model.Dependency {
	return model.FromCRDs("crds", []object.Object{clustertest.Object(WidgetCRD(anySpec))})
}

func made(t *testing.T, in draft.Input, options draft.Options) *draft.Draft {
	t.Helper()
	d, err := draft.Make(log.Muted(t.Context()), in, options)
	require.NoError(t, err)
	return d
}

// paths lists the fields of all objects, with "*" for a whole one.
func paths(fields diff.Fields) string {
	all := slices.Concat(slices.Collect(maps.Values(fields))...)
	for i, path := range all {
		all[i] = map[bool]string{true: "*", false: path}[path == ""]
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), " ")
}

func TestAFailedRenderIsExplained(t *testing.T) {
	t.Parallel()
	deployed := offline(t)
	deployed.Deployed = true
	integerPort := Files{"values.schema.json": `{"properties": {"port": {"type": "integer"}}}`}
	oldKube := Files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: '<1.25.0-0'}"}
	for name, row := range map[string]struct {
		template string
		files    Files
		values   values
		options  draft.Options
		// want is a pattern for the error, or for what is not checked.
		want string
	}{
		"a missing API":                 {template: needsWidgets, options: offline(t), want: `(?s)^error: .*install the CRDs first.*The chart asks for example.com/v1/Widget,`},
		"that a dependency brings":      {template: needsWidgets, options: offline(t, bringsWidgets()), want: `^$`},
		"that crds/ brings":             {template: needsWidgets, files: Files{"crds/a.yaml": WidgetCRD(anySpec)}, options: offline(t), want: `^$`},
		"that a dependency may bring":   {template: needsWidgets, options: offline(t, model.Dependency{Name: "base", UnknownAPIs: true}), want: `^the whole chart: .*APIs of base are not known yet`},
		"a lookup on a new cluster":     {template: needsLogin, options: offline(t), want: `^error: .*no login$`},
		"that may find a deployed one":  {template: needsLogin, options: deployed, want: `^the whole chart: .*lookups of Secret shop/login that could not be answered`},
		"that the cluster answers":      {template: needsLogin, options: online(t, Manifest("v1", "Secret", "login", "")), want: `^$`},
		"a lookup that fails nothing":   {template: `{{ $_ := lookup "v1" "Secret" "shop" "a" }}`, options: offline(t), want: `^lookups of Secret shop/a, which were answered as on a new cluster$`},
		"values against the schema":     {files: integerPort, values: values{"port": "http"}, options: offline(t), want: `(?s)^error: .*port.*integer.*add schema to skipChecks$`},
		"values that fit it":            {files: integerPort, values: values{"port": int64(80)}, options: offline(t), want: `^$`},
		"kubeVersion":                   {files: oldKube, options: online(t), want: `^error: .*kubeVersion.*<1.25.0-0.*the cluster runs v1.37.0$`},
		"kubeVersion offline":           {files: oldKube, options: offline(t), want: `^error: .*\n.*set the provider's kubeVersion if that is wrong$`},
		"an integer beside a float":     {template: `{{ if gt .Values.n 1.5 }}{{ end }}`, values: values{"n": int64(2)}, options: offline(t), want: `^$`},
		"a text beside a float":         {template: `{{ if gt .Values.n 1.5 }}{{ end }}`, values: values{"n": "2"}, options: offline(t), want: `^error: .*incompatible types`},
		"a message with a secret":       {template: `{{ fail (cat "weak" (upper .Values.a)) }}`, values: values{"a": draft.Secret{Value: "hunter"}}, options: offline(t), want: `^error: .*weak \[secret\]$`},
		"a message with a plain value":  {template: `{{ fail (cat "weak" (upper .Values.a)) }}`, values: values{"a": "hunter"}, options: offline(t), want: `^error: .*weak HUNTER$`},
		"a failure for one secret only": {template: `{{ if eq .Values.a "hunter" }}{{ fail (upper .Values.a) }}{{ end }}`, values: values{"a": draft.Secret{Value: "hunter"}}, options: offline(t), want: `\[secret\] \(the message depends on a secret\)$`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, err := draft.Make(t.Context(), input(t, row.values, row.files, row.template), row.options)
			said := strings.Join(d.NotChecked, "\n")
			if err != nil {
				said = "error: " + err.Error()
			}
			assert.Regexp(t, row.want, said)
			_, namesAPIs := errors.AsType[*draft.MissingAPIs](err)
			assert.Equal(t, name == "a missing API", namesAPIs)
		})
	}
}

func TestUnknownInputsAreRenderedWithPlaceholders(t *testing.T) {
	t.Parallel()
	const named = `^values.schema.json, and the fields that depend on unknown inputs: a$`
	for name, row := range map[string]struct {
		template, unknown, notChecked string
		noRecord                      bool
	}{
		"a field":            {template: ConfigMap("a", "a: '{{ .Values.a }}', b: steady"), unknown: "data.a", notChecked: named},
		"a name":             {template: ConfigMap("'a{{ .Values.a | toString | sha1sum }}'", ""), unknown: "*", notChecked: named},
		"nothing":            {template: ConfigMap("a", "b: steady"), notChecked: named},
		"a part of an input": {template: ConfigMap("a", `port: '{{ (split ":" (toString .Values.a))._1 }}', b: steady`), unknown: "data.port", notChecked: named},
		"one placeholder that renders": {
			template: `{{ if ne (toString .Values.a) "7" }}{{ fail "no number" }}{{ end }}`, unknown: "*", notChecked: `^all objects, since`,
		},
		"none that renders": {template: `{{ fail (toString .Values.a) }}`, noRecord: true, notChecked: `^the whole chart: it doesn't render`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := made(t, input(t, values{"a": draft.Unknown{}}, nil, row.template), offline(t))
			assert.Equal(t, row.noRecord, d.Record == nil)
			assert.Equal(t, row.unknown, paths(d.Unknown))
			assert.Regexp(t, row.notChecked, strings.Join(d.NotChecked, "\n"))
		})
	}
}

func TestAFailureThatNoPlaceholderCausesIsAnError(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{"{{ if }}": "missing value for if", needsWidgets: "The chart asks for"} {
		_, err := draft.Make(t.Context(), input(t, values{"a": draft.Unknown{}}, nil, template), offline(t))
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatDependsOnASecretIsFoundBeforeMakeReturns(t *testing.T) {
	t.Parallel()
	const password = "correcthorse"
	for _, expression := range []string{".Values.a", ".Values.a | b64enc", ".Values.a | sha256sum", ".Values.a | upper", `printf "db://app:%s@db" .Values.a`} {
		for value, masked := range map[any]string{draft.Secret{Value: password}: "data.a", password: ""} {
			ctx := log.Muted(t.Context())
			d, err := draft.Make(ctx, input(t, values{"a": value}, nil, ConfigMap("a", "a: '{{ "+expression+" }}', b: steady")), offline(t))
			require.NoError(t, err)
			rendered := object.Field[string](d.Record.Objects[0].Object, "data", "a")
			assert.Equal(t, masked, paths(d.Masked), expression)
			assert.Equal(t, masked == "", log.Clean(ctx, rendered) == rendered, expression)
			assert.Equal(t, "steady", log.Clean(ctx, "steady"))
		}
	}
}

func TestOtherSourcesOfSecrets(t *testing.T) {
	t.Parallel()
	lookedUp := func(kind string) string {
		return ConfigMap("a", `a: '{{ (lookup "v1" "`+kind+`" "shop" "login").data.a | sha1sum }}'`)
	}
	for name, row := range map[string]struct{ template, masked string }{
		"a Secret that is looked up": {lookedUp("Secret"), "data.a"},
		"a ConfigMap":                {lookedUp("ConfigMap"), ""},
		"a chart that renders with no other secret": {
			`{{ if ne (lookup "v1" "Secret" "shop" "login").data.a "aHVudGVy" }}{{ fail "wrong" }}{{ end }}` + ConfigMap("a", ""), "*",
		},
	} {
		d := made(t, input(t, nil, nil, row.template), online(t, Manifest("v1", "Secret", "login", "data: {a: aHVudGVy}"), ConfigMap("login", "a: b")))
		assert.Equal(t, row.masked, paths(d.Masked), name)
		assert.Equal(t, row.masked != "", d.HasSecrets(), name)
	}
}

func TestGeneratedValuesKeepTheirStoredForm(t *testing.T) {
	t.Parallel()
	const stored = "StoredPassword123456"
	secret := func(password string) string {
		return Manifest("v1", "Secret", "login", "stringData: {password: "+password+" }")
	}
	in := input(t, nil, nil, "{{ $password := randAlphaNum 20 }}\n"+secret("'{{ $password }}'"), ConfigMap("copy", "url: 'db://{{ $password }}'"))
	for name, row := range map[string]struct {
		earlier, live []string
		keep, kept    bool
	}{
		"from an earlier revision": {earlier: []string{secret(stored)}, keep: true, kept: true},
		"from the cluster":         {live: []string{secret(stored)}, keep: true, kept: true},
		"with nothing stored":      {keep: true},
		"only if that is asked":    {earlier: []string{secret(stored)}, live: []string{secret(stored)}},
	} {
		options := online(t, row.live...)
		options.Earlier = parse(row.earlier...)
		options.KeepGenerated = row.keep
		d := made(t, in, options)
		copied := object.OfKind(d.Record.Objects, object.ConfigMap)[0]
		assert.Equal(t, row.kept, object.Field[string](copied.Object, "data", "url") == "db://"+stored, name)
		assert.Equal(t, row.keep, len(d.Record.GeneratedSecrets) == 1, name)
		assert.Empty(t, d.Options.Earlier, "a draft would hold them for the whole run")
	}
}

func TestALaterRenderShowsWhatIsGenerated(t *testing.T) {
	t.Parallel()
	for expression, steady := range map[string]bool{".Release.Name": true, "randAlpha 16": false, "now | unixEpoch": false} {
		in := input(t, nil, Files{"templates/NOTES.txt": "{{ " + expression + " }}"}, ConfigMap("a", "a: '{{ "+expression+" }}', b: '{{ .Values.b }}'"))
		d := made(t, in, offline(t))
		assert.Equal(t, map[bool]string{false: "data.a"}[steady], paths(d.Generated(t.Context())), expression)
		assert.Equal(t, steady, d.SteadyNotes(t.Context()), expression)
		assert.Equal(t, steady, d.Steady, expression)
		assert.True(t, d.Matches(t.Context(), made(t, in, offline(t)).Record), expression)
		in.Values.Layers = []values{{"b": "other"}}
		assert.False(t, d.Matches(t.Context(), made(t, in, offline(t)).Record), expression)
	}
}

func TestASteadyDraftIsNotRenderedAgain(t *testing.T) {
	t.Parallel()
	for expression, probed := range map[string]bool{".Release.Name": false, "randAlpha 16": true} {
		server := clustertest.New(t)
		var lookups atomic.Int32
		server.Intercept(func(clustertest.Request) error {
			lookups.Add(1)
			return nil
		})
		d := made(t, input(t, nil, nil, `{{ $_ := lookup "v1" "Secret" "shop" "a" }}`, ConfigMap("a", "a: '{{ "+expression+" }}'")), upgradeOn(t, server))
		before := lookups.Load()
		d.Generated(t.Context())
		assert.Equal(t, probed, lookups.Load() > before, expression)
	}
}

func TestNotesAreUnknownOnlyIfTheyNeedALookupThatIsNotAnswered(t *testing.T) {
	t.Parallel()
	const lookup = `{{ $_ := lookup "v1" "Secret" "shop" "a" }}`
	for notes, steady := range map[string]bool{"Welcome": true, lookup + "Welcome": false} {
		d := made(t, input(t, nil, Files{"templates/NOTES.txt": notes}, lookup), offline(t))
		assert.Equal(t, steady, d.SteadyNotes(t.Context()), notes)
	}
}

func TestAProbeShowsWhetherAnAPIMakesADifference(t *testing.T) {
	t.Parallel()
	optional := `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}` + "\n" + Widget("a", "") + "{{ end }}"
	for template, differs := range map[string]bool{optional: true, needsWidgets: true, ConfigMap("a", "a: '{{ randAlpha 16 }}'"): false, ConfigMap("a", ""): false} {
		in := input(t, nil, nil, template)
		with := offline(t, bringsWidgets())
		d := made(t, in, with)
		assert.Equal(t, differs, draft.Differ(t.Context(), d, draft.Probe(t.Context(), in, with, offline(t).Model)), template)

		promised := offline(t, model.Dependency{Name: "operator", Promised: []string{"example.com/v1/Widget"}})
		assert.Equal(t, differs, draft.NeedsOutstanding(t.Context(), in, promised), template)
	}
}

func TestADraftProvidesItsCRDsWhereverTheyAre(t *testing.T) {
	t.Parallel()
	crd := WidgetCRD(anySpec)
	skipped := input(t, nil, Files{"crds/a.yaml": crd})
	skipped.SkipCRDs = true
	for name, row := range map[string]struct {
		in   draft.Input
		want int
	}{
		"crds/":                    {input(t, nil, Files{"crds/a.yaml": crd}), 1},
		"crds/ that is skipped":    {skipped, 0},
		"a template":               {input(t, nil, nil, crd), 1},
		"only some placeholders":   {input(t, values{"a": draft.Unknown{}}, nil, "{{ if not .Values.a }}\n"+crd+"{{ end }}"), 1},
		"a value that disables it": {input(t, values{"a": "on"}, nil, "{{ if not .Values.a }}\n"+crd+"{{ end }}"), 0},
	} {
		d := made(t, row.in, offline(t))
		crds, _ := d.Provides()
		assert.Len(t, crds, row.want, name)
		assert.Len(t, d.Snapshot(t.Context()), row.want, name)
		assert.Equal(t, row.want == 1, d.Model().APIs.Serves("example.com/v1/Widget"), name)
	}
}

func TestSecretDataIsFoundEvenBehindAnAPI(t *testing.T) {
	t.Parallel()
	const template = `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}` + "\n%s{{ end }}"
	for kind, want := range map[string]bool{"Secret": true, "ConfigMap": false} {
		in := input(t, values{"a": "hunter"}, nil, fmt.Sprintf(template, Manifest("v1", kind, "login", "stringData: {a: '{{ .Values.a }}'}")))
		data, err := in.SecretData(t.Context(), offline(t).Model)
		require.NoError(t, err)
		assert.Equal(t, want, slices.Contains(data, "hunter"), kind)
	}
}

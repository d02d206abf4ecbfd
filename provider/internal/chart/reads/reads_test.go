package reads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

// outline lists the ends of a tree. * is any key or item, and ! marks what is read whole.
func outline(n *Node) string {
	var ends []string
	var visit func(path string, n *Node)
	visit = func(path string, n *Node) {
		switch {
		case n.Whole:
			ends = append(ends, path+"!")
			return
		case n.Each != nil:
			visit(path+".*", n.Each)
		case len(n.Keys) == 0:
			ends = append(ends, path)
		}
		for _, key := range slices.Sorted(maps.Keys(n.Keys)) {
			visit(path+"."+key, n.Keys[key])
		}
	}
	visit("", n)
	return strings.TrimSpace(strings.ReplaceAll(" "+strings.Join(ends, " "), " .", " "))
}

func yamlValues(t *testing.T, text string) map[string]any {
	parsed, err := values.Parse(values.File{Data: []byte(text)})
	require.NoError(t, err)
	return parsed
}

func chartOf(template string) *engine.Chart {
	return &engine.Chart{
		Metadata: &engine.Metadata{Name: "app"},
		Templates: []*engine.File{
			{Name: "templates/all.yaml", Data: []byte(template)},
			{Name: "templates/_helpers.tpl", Data: []byte(helpers)},
		},
		Files: []*engine.File{{Name: "conf/a.ini", Data: []byte("{{ .Values.a }}")}, {Name: "conf/b.txt", Data: []byte("{{ .Values.b }}")}},
	}
}

const helpers = `
{{ define "name" }}{{ .Values.name }}{{ end }}
{{ define "image" }}{{ .image.tag }}{{ .context.Values.registry }}{{ end }}
{{ define "second" }}{{ (index . 1).port }}{{ end }}
{{ define "size-small" }}{{ .small }}{{ end }}
{{ define "size-large" }}{{ .large }}{{ end }}
{{ define "render" }}{{ tpl (cat "{{ with $.Scope }}" (toYaml .value) "{{ end }}") (merge (dict "Scope" .scope) .context) }}{{ end }}
{{ define "flatten" }}{{ range .value }}{{ include "flatten" (dict "value" . "context" $.context) }}{{ end }}{{ end }}
{{ define "lookup" }}{{ $at := .context.Values }}{{ range splitList "." .key }}{{ $at = index $at . }}{{ end }}{{ $at }}{{ end }}
{{ define "pick" }}{{ $key := first . }}{{ range reverse . }}{{ if randInt 0 2 }}{{ $key = . }}{{ end }}{{ end }}{{ $key }}{{ end }}
`

func TestWhatTemplatesRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ template, values, want string }{
		"a field":                 {`{{ .Values.a.b }} {{ $.Values.c | quote }} {{ (.Values.d).e }}`, "", "a.b! c! d.e!"},
		"nothing":                 {`{{ .Release.Name }} {{/* .Values.a */}} .Values.b`, "", ""},
		"tests":                   {`{{ if and .Values.a (not .Values.b) (eq .Values.c "x") (kindIs "map" .Values.d) }}{{ end }}`, "", "a b c d"},
		"both branches":           {`{{ if false }}{{ .Values.a }}{{ else if .Values.b }}{{ else }}{{ .Values.c }}{{ end }}`, "", "a! b c!"},
		"with":                    {`{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ else }}{{ .Values.d }}{{ end }}`, "", "a.b! c! d!"},
		"a variable's scope":      {`{{ $x := .Values.a }}{{ with $x := .Values.b }}{{ $x.c }}{{ end }}{{ $x.d }}`, "", "a.d! b.c!"},
		"an assignment":           {`{{ $x := .Values.a }}{{ $x = .Values.b }}{{ $x.c }}`, "", "a b.c!"},
		"one on a branch":         {`{{ $x := .Values.a }}{{ if .Values.on }}{{ $x = .Values.b }}{{ end }}{{ $x.c }}`, "", "a.c! b.c! on"},
		"one for the next round":  {`{{ $x := dict }}{{ range .Values.a }}{{ $x.b }}{{ $x = . }}{{ end }}`, "", "a.*.b!"},
		"one before a break":      {`{{ $x := dict }}{{ range list 1 2 }}{{ $x = $.Values.a }}{{ if . }}{{ break }}{{ end }}{{ $x = dict }}{{ end }}{{ $x.b }}`, "", "a.b!"},
		"a descent without end":   {`{{ $x := .Values.a }}{{ range .Values.path }}{{ $x = $x.next }}{{ end }}`, "", "a.next.next! path.*"},
		"range":                   {`{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ .c }}{{ else }}{{ .Values.d }}{{ end }}`, "", "a.*.b! a.*.c! d!"},
		"range over names":        {`{{ range list "a" "b" }}{{ (index $.Values .).c }}{{ end }}`, "", "a.c! b.c!"},
		"range over a dict":       {`{{ range $k, $v := dict "a" .Values.b }}{{ $v.c }}{{ index $.Values $k }}{{ end }}`, "", "a! b.c!"},
		"literal keys":            {`{{ index .Values "a-b" "c" }}{{ get .Values "d" }}{{ hasKey .Values.e "f" }}{{ dig "g" "h" 1 .Values.AsMap }}`, "", "a-b.c! d! e.f g.h!"},
		"pluck and pick":          {`{{ (pluck "a" .Values.b .Values.c | first).d }}{{ pick .Values.e "f" | toYaml }}`, "", "b.a.d! c.a.d! e.f!"},
		"a computed key":          {`{{ (index .Values.a .Values.b).c }}{{ get .Values.d (upper "e") }}`, "", "a.*.c! b d.*!"},
		"a key made of literals":  {`{{ index .Values (printf "%sPort" "http") }}`, "", "httpPort!"},
		"an item":                 {`{{ (index .Values.a 0).b }}{{ (last .Values.c).d }}{{ keys .Values.e }}`, "", "a.*.b! c.*.d! e.*"},
		"alternatives":            {`{{ (.Values.a | default .Values.b).x }}{{ (coalesce .Values.c).x }}{{ (ternary .Values.d .Values.e .Values.f).x }}`, "", "a.x! b.x! c.x! d.x! e.x! f"},
		"lists":                   {`{{ range append (concat .Values.a .Values.b) .Values.c }}{{ .x }}{{ end }}`, "", "a.*.x! b.*.x! c.x!"},
		"merge":                   {`{{ (mustMergeOverwrite (deepCopy .Values.a) .Values.b).x }}{{ .Values.a.y }}`, "", "a.x! a.y! b.x!"},
		"merge in place":          {`{{ $_ := merge .Values.a .Values.b }}{{ .Values.a.x }}`, "", "a.x! b.x!"},
		"set":                     {`{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}{{ $d.k.x }}`, "", "a.x!"},
		"set deep inside":         {`{{ $_ := set .Values.a.b "k" .Values.c }}{{ toYaml .Values.a }}`, "", "a! c!"},
		"set in a parsed text":    {`{{ $d := fromYaml "a: {}" }}{{ $_ := set $d.a "k" .Values.b }}{{ toYaml $d }}`, "", "b!"},
		"set between two calls":   {`{{ include "name" . }}{{ $_ := set . "Values" .Values.a }}{{ include "name" . }}`, "", "a.name! name!"},
		"any other function":      {`{{ $x := newFunction .Values.a (list .Values.b) }}`, "", "a! b!"},
		"all values":              {`{{ toYaml . | sha256sum }}`, "", "!"},
		"a helper":                {`{{ template "name" . }}`, "", "name!"},
		"one with a dict":         {`{{ include "image" (dict "image" .Values.a "context" $) }}`, "", "a.tag! registry!"},
		"one with a list":         {`{{ include "second" (list .Values.a .Values.b) }}`, "", "a b.port!"},
		"one by a computed name":  {`{{ include (print "size-" .Values.size) .Values.a }}`, "", "a.large! a.small! size!"},
		"one by any name":         {`{{ include .Values.helper .Values.a }}`, "", "a! helper!"},
		"one that calls itself":   {`{{ include "flatten" (dict "value" .Values.a "context" $) }}`, "", "a.*.*!"},
		"one that follows a path": {`{{ include "lookup" (dict "key" (include "pick" (list "a.b" "c.d")) "context" $) }}`, "", "a.b! c.d!"},
		"a file as a helper":      {`{{ if .Values }}{{ include (print .Template.BasePath "/all.yaml") (dict "x" .Values.a) }}{{ end }}{{ .x.b }}`, "", "a.b!"},
		"tpl of a value":          {`{{ tpl (toYaml .Values.a) . }}{{ .Values.c }}`, "{a: [k: '{{ .Values.b }}'], c: '{{ .Values.d }}'}", "a! b! c!"},
		"tpl with a scope":        {`{{ include "render" (dict "value" .Values.a "context" $ "scope" .Values.b) }}`, "a: '{{ $.Values.c }}'", "a! b c!"},
		"tpl of a helper":         {`{{ tpl (include "name" . | indent 2) . }}`, "name: '{{ .Values.a }}'", "a! name!"},
		"tpl within tpl":          {`{{ tpl .Values.a . }}`, "{a: '{{ tpl .Values.b . }}', b: '{{ .Values.c }}{{ tpl .Values.a . }}'}", "a! b! c!"},
		"tpl of pieces":           {`{{ tpl (join "" .Values.a) . }}`, "a: ['{{ if .Values.b }}', '{{ end }}']", "a! b!"},
		"tpl of a file":           {`{{ tpl (.Files.Get "conf/a.ini") . }}{{ .Files.Get "conf/b.txt" }}`, "", "a!"},
		"tpl of some files":       {`{{ range $name, $_ := .Files.Glob "**.txt" }}{{ tpl ($.Files.Get $name) $ }}{{ end }}`, "", "b!"},
		"tpl of all files":        {`{{ tpl (.Files.Glob "conf/*").AsConfig . }}`, "", "a! b!"},
		"too few arguments":       {`{{ index }}{{ dig .Values.a }}{{ set }}{{ include }}{{ dict "k" }}{{ printf "%s" }}`, "", "a!"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, c.want, outline(new(Reader).Of(chartOf(c.template), yamlValues(t, c.values)).Root))
		})
	}
}

func TestSubchartsAreReadUnderTheirAliasesEnabledOrNot(t *testing.T) {
	t.Parallel()
	chart := charttest.New(t, charttest.Files{
		"Chart.yaml": `{apiVersion: v2, name: app, version: 1.0.0, dependencies: [
			{name: db, version: 1.0.0, alias: main, condition: "main.enabled,global.databases", import-values: [{child: auth, parent: login}]},
			{name: db, version: 1.0.0, alias: spare, tags: [extras], import-values: [shared]}]}`,
		"values.yaml":                  "main: {enabled: false, size: 2}",
		"charts/db/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0}",
		"charts/db/values.yaml":        "{size: 1, auth: {user: me}, exports: {shared: {port: 5432}}}",
		"charts/db/templates/db.yaml":  "{{ .Values.size }}{{ .Values.global.registry }}",
		"charts/db/templates/_lib.tpl": `{{ define "db.host" }}{{ .Values.host }}{{ end }}{{ .Values.never }}`,
		"templates/NOTES.txt":          `{{ include "db.host" .Subcharts.main }}`,
	}).Root
	var r Reader

	assert.Equal(t, "global.databases! global.registry! main.enabled! main.global.registry! main.host! main.size! "+
		"spare.global.registry! spare.size! tags.extras!", outline(r.Of(chart, nil).Root))
	for path, want := range map[string]any{"main.size": 2.0, "spare.size": 1.0, "login.user": "me", "port": 5432.0} {
		got, _ := Path(strings.Split(path, ".")).In(r.Defaults(chart))
		assert.Equal(t, want, got, path)
	}
}

func TestAnUnknownValueCountsOnlyIfItIsRunAsATemplate(t *testing.T) {
	t.Parallel()
	chart := chartOf(`{{ tpl .Values.a.b . }}{{ .Values.c }}`)
	assert.True(t, new(Reader).Of(chart, map[string]any{"a": Unknown}).RunsUnknown)
	assert.False(t, new(Reader).Of(chart, map[string]any{"c": Unknown}).RunsUnknown)
}

func TestAChartThatWouldTakeTooLongReadsEverything(t *testing.T) {
	t.Parallel()
	loops := strings.Repeat(`{{ range list 1 2 3 4 5 6 7 8 9 }}`, 20) + strings.Repeat("{{ end }}", 20)
	a := new(Reader).start(chartOf(loops), nil, false)
	a.steps = mostSteps - 10_000
	a.runText(a.files[0].source, a.files[0].context)
	assert.True(t, a.result.Root.Whole)
}

func TestPathsThatMultiplyGiveWayToTheMapThatHoldsThem(t *testing.T) {
	t.Parallel()
	const anyOfEight = `{{ $k := coalesce "a" "b" "c" "d" "e" "f" "g" "h" }}`
	for name, template := range map[string]string{
		"by branches": `{{ $x := .Values.in }}` + strings.Repeat(`{{ if 1 }}{{ $x = $x.a }}{{ else }}{{ $x = $x.b }}{{ end }}`, 40) + "{{ $x }}",
		"by keys":     anyOfEight + `{{ index .Values.in` + strings.Repeat(" $k", 40) + " }}",
	} {
		root := new(Reader).Of(chartOf(template), nil).Root
		assert.True(t, root.Reads(append(Path{"in"}, slices.Repeat(Path{"b"}, 40)...)), name)
		assert.False(t, root.Reads(Path{"out"}), name)
	}
}

// Comparing each of them with each other at every statement would take minutes.
func TestThousandsOfTemplatesInValues(t *testing.T) {
	t.Parallel()
	var rules []any
	for i := range 5000 {
		rules = append(rules, fmt.Sprintf(`{{ "{{" }} $labels.pod }} is down %04d`, i))
	}
	chart := chartOf(`{{ $rules := tpl (toYaml .Values.rules) . }}{{ $rules }}` + strings.Repeat(`{{ if .Values.on }}{{ $rules }}{{ end }}`, 500))
	given := map[string]any{"rules": append(rules, "{{ .Values.team }}")}
	assert.Equal(t, "on rules! team!", outline(new(Reader).Of(chart, given).Root))
}

func TestReadsAllParsesOnlyUntilItHasFoundEachKey(t *testing.T) {
	t.Parallel()
	chart := chartOf(`{{ include "name" . }}`)
	for i := range 20 {
		chart.Templates = append(chart.Templates, &engine.File{Name: fmt.Sprint("templates/", i), Data: fmt.Appendf(nil, "{{ .Values.key%d }}", i)})
	}
	for wanted, c := range map[string]struct {
		reads  bool
		parsed int
	}{"{}": {true, 0}, "{key7: 1, key13: 1}": {true, 2}, "{name: 1}": {true, 22}, "{key7: 1, other: 1}": {false, 22}} {
		var r Reader
		assert.Equal(t, c.reads, r.ReadsAll(chart, nil, yamlValues(t, wanted)), wanted)
		assert.Len(t, r.parser, c.parsed, wanted)
	}
}

func TestUnreadKeysAndTheNearestThatIsRead(t *testing.T) {
	t.Parallel()
	root := new(Reader).Of(chartOf(`{{ with .Values }}{{ .replicaCount }}{{ .image.tag }}{{ .image.pullPolicy }}{{ toYaml .resources }}
		{{ .server.service.port }}{{ range .hosts }}{{ .name }}{{ end }}{{ .serverPod.name }}{{ if .flags }}{{ end }}{{ end }}`), nil).Root
	for given, want := range map[string]string{
		"{replicaCount: 1, resources: {a: b}, hosts: [name: a], flags: [a: b]}": "",

		"replicaCont: 1":                 "replicaCont>replicaCount",
		"replicacount: 1":                "replicacount>replicaCount",
		"replica_count: 1":               "replica_count>replicaCount",
		"replicas: 1":                    "replicas>replicaCount",
		"replcas: 1":                     "replcas>replicaCount",
		"reports: 1":                     "reports>",
		"image: {pull-policy: a}":        "image.pull-policy>image.pullPolicy",
		"image: {tga: a}":                "image.tga>image.tag",
		"image: {policy: a}":             "image.policy>image.pullPolicy",
		"imgae: {tag: a}":                "imgae>image",
		"image.tag: a":                   `image\.tag>image.tag`,
		"image.tga: a":                   `image\.tga>image.tag`,
		"imageTag: a":                    "imageTag>image.tag",
		"tag: a":                         "tag>image.tag",
		"service: {port: 1}":             "service>server.service",
		"server: {replicas: 1}":          "server.replicas>replicaCount",
		"app: {image: {tag: a}}":         "app>image.tag",
		"app: {hosts: {key: {name: a}}}": "app>",
		"image: {service: a}":            "image.service>",
		"serverPod: {service: a}":        "serverPod.service>server.service",
		"hosts: [name: a, nema: b]":      "hosts[1].nema>hosts[1].name",
		"hosts: {www: {nam: a}}":         "hosts.www.nam>hosts.www.name",
		"{colour: red, flags: {a: }}":    "colour> flags.a>",
	} {
		var found []string
		data := yamlValues(t, given)
		for _, path := range root.Unread(data) {
			value, _ := path.In(data)
			found = append(found, fmt.Sprint(path, ">", root.Nearest(path, value).Path))
			assert.False(t, root.Reads(path), given)
		}
		assert.Equal(t, want, strings.Join(found, " "), given)
	}
}

// sections is a chart with a template for each of some maps, and values for it in which each map has the given key.
func sections(count int, key string) (*engine.Chart, map[string]any) {
	chart := &engine.Chart{Metadata: &engine.Metadata{Name: "app"}}
	given := map[string]any{}
	for i := range count {
		text := fmt.Appendf(nil, "{{ with .Values.section%d }}{{ .replicas }}{{ .image }}{{ .port }}{{ .schedule }}{{ end }}", i)
		chart.Templates = append(chart.Templates, &engine.File{Name: fmt.Sprint("templates/", i), Data: text})
		given[fmt.Sprint("section", i)] = map[string]any{key: 1, "image": 1, "port": 1}
	}
	return chart, given
}

func TestReadsAllMissesNoTemplateInALongSearch(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]bool{"replicas": true, "replcas": false} {
		chart, given := sections(100, key)
		var r Reader
		assert.Equal(t, want, r.ReadsAll(chart, nil, given), key)
		assert.Len(t, r.parser, 100, key)
	}
}

func BenchmarkValuesInEachSection(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint("sound/", count), func(b *testing.B) {
			chart, given := sections(count, "replicas")
			for b.Loop() {
				require.True(b, new(Reader).ReadsAll(chart, nil, given))
			}
		})
		b.Run(fmt.Sprint("misspelt/", count), func(b *testing.B) {
			chart, given := sections(count, "replcas")
			root := new(Reader).Of(chart, nil).Root
			for b.Loop() {
				for _, path := range root.Unread(given) {
					require.True(b, root.Nearest(path, 1).IsSpelling())
				}
			}
		})
	}
}

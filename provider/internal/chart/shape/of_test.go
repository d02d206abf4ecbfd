package shape

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

type row struct{ values, template, schema, want string }

func (r row) chart(t *testing.T) *engine.Chart {
	files := charttest.Files{"values.yaml": r.values}
	if r.schema != "" {
		files["values.schema.json"] = r.schema
	}
	return charttest.New(t, files, r.template).Root
}

func runRows(t *testing.T, rows map[string]row) {
	t.Parallel()
	for name, r := range rows {
		t.Run(name, func(t *testing.T) { assert.Equal(t, r.want, spell(Of(r.chart(t)))) })
	}
}

// printing is a template that prints each of some values.
func printing(paths ...string) string {
	return "{{ .Values." + strings.Join(paths, " }} {{ .Values.") + " }}\n"
}

func TestScalars(t *testing.T) {
	runRows(t, map[string]row{
		"no keys":                        {want: "map[any]"},
		"defaults alone":                 {values: "{a: x, b: true, c: 1.5, d: null, e: [], f: {}}", want: "{a: string, b: bool, c: number, d: any, e: [any], f: map[any]}"},
		"a count":                        {values: "a: 1", template: "replicas: {{ .Values.a }}", want: "{a: int}"},
		"a count by its function":        {values: "a: 1", template: "{{ add .Values.a 1 }}", want: "{a: int}"},
		"an integer may take fractions":  {values: "a: 1", template: "- --ratio={{ .Values.a }}", want: "{a: number}"},
		"an integer beyond 32 bits":      {values: "a: 5000000000", template: "{{ int64 .Values.a }}", want: "{a: number}"},
		"int-or-string":                  {values: "{a: 1, b: 25%}", template: "maxUnavailable: {{ .Values.a }}\nmaxSurge: {{ .Values.b }}", want: "{a: string|int, b: string|int}"},
		"a quantity":                     {values: "a: 1", template: "cpu: {{ .Values.a }}", want: "{a: string|number}"},
		"a port is a count in a Service": {values: "{a: 80, b: 80}", template: "apiVersion: v1\nkind: Service\nport: {{ .Values.a }}\ntargetPort: {{ .Values.b }}", want: "{a: int, b: string|int}"},
		"a port may be a probe's name":   {values: "a: 80", template: "apiVersion: v1\nkind: Pod\nport: {{ .Values.a }}", want: "{a: string|int}"},
		"both branches write the field":  {values: "{a: 1, b: 1}", template: "replicas: {{ if .Values.a }}{{ .Values.a }}{{ else }}{{ .Values.b }}{{ end }}", want: "{a: int, b: int}"},
		"a variable's value is a text":   {values: "a: x", template: "value: {{ .Values.a }}", want: "{a: string}"},
		"quoted scalars":                 {values: `{a: "60", b: "true"}`, want: "{a: string|number, b: string|bool}"},
		"a text through toString":        {values: `a: "-"`, template: `{{ eq (toString .Values.a) "true" }}`, want: "{a: string|bool|number}"},
		"a kind that is tested":          {values: `a: ""`, template: `{{ if kindIs "bool" .Values.a }}{{ end }}`, want: "{a: string|bool}"},
		"a test for null adds no kind":   {values: `a: ""`, template: `{{ if kindIs "invalid" .Values.a }}{{ end }}`, want: "{a: string}"},
	})
}

func TestPlaceholders(t *testing.T) {
	runRows(t, map[string]row{
		`"" for a name`:          {values: `a: ""`, template: "name: {{ .Values.a }}", want: "{a: string}"},
		`"" for a number`:        {values: `a: ""`, template: "nodePort: {{ .Values.a }}", want: "{a: string|int}"},
		`"" for an unknown kind`: {values: `a: ""`, template: "sampleLimit: {{ .Values.a }}", want: "{a: string|bool|number}"},
		`"" for a map or list`:   {values: `{a: "", b: ""}`, template: "{{ toYaml .Values.a }}{{ range .Values.b }}{{ end }}", want: "{a: any, b: any}"},
		"false for a name":       {values: "a: false", template: "secretName: {{ .Values.a }}", want: "{a: string|bool}"},
		"{} for a list":          {values: "a: {}", template: "tolerations:\n{{ toYaml .Values.a }}", want: "{a: any}"},
		"{} for a map":           {values: "a: {}", template: "nodeSelector:\n{{ toYaml .Values.a }}", want: "{a: map[any]}"},
		"{} for a name":          {values: "a: {}", template: "{{ quote .Values.a }}", want: "{a: any}"},
		"{} or a template":       {values: "a: {}", template: `{{ if typeIs "string" .Values.a }}{{ else }}{{ toYaml .Values.a }}{{ end }}`, want: "{a: any}"},
		"[] for a map":           {values: "a: []", template: "annotations:\n{{ toYaml .Values.a }}", want: "{a: any}"},
		"null, passed whole":     {values: "a:", template: "{{ toYaml .Values.a }}", want: "{a: any}"},
		"omitted keys": {
			template: "replicas: {{ .Values.a.count }}\n{{ b64enc .Values.a.text }}{{ quote .Values.scalar }}{{ if .Values.tested }}{{ end }}",
			want:     "{a: {count: int, text: string}, scalar: string|bool|number, tested: any}",
		},
	})
}

func TestMapsAndLists(t *testing.T) {
	const section = "s: {a: x, b: x, c: x, d: x, e: x, f: x, g: x, h: x, image: {tag: x}, labels: {k: v}}"
	runRows(t, map[string]row{
		"named keys":                {values: "image: {tag: x}", template: printing("image.tag"), want: "{image: {tag: string}}"},
		"{} whose keys are named":   {values: "pdb: {}", template: "minAvailable: {{ .Values.pdb.min }}", want: "{pdb: {min: string|int}}"},
		"passed whole":              {values: "r: {limits: {cpu: 1}}", template: "{{ toYaml .Values.r }}" + printing("r.limits.cpu"), want: "{r: map[any]}"},
		"passed without its switch": {values: "p: {enabled: true, delay: 1}", template: `{{ if .Values.p.enabled }}{{ omit .Values.p "enabled" | toYaml }}{{ end }}`, want: "{p: map[any]}"},
		"ranged over":               {values: "env: {A: x}", template: "{{ range $k, $v := .Values.env }}{{ $v }}{{ end }}", want: "{env: map[any]}"},
		"a map of records":          {values: "ports: {web: {port: 1}}", template: "{{ range $k, $v := .Values.ports }}nodePort: {{ $v.port }}{{ end }}", want: "{ports: map[{port: int}]}"},
		"a list of records":         {values: "hosts: [{host: x}]", template: "{{ range .Values.hosts }}{{ .host }}\npath: {{ .path }}{{ end }}", want: "{hosts: [{host: string, path: string}]}"},
		"a list passed whole":       {values: "{a: [{key: x}], b: [x], c: [x, {}]}", template: "{{ toYaml (list .Values.a .Values.b .Values.c) }}", want: "{a: [map[any]], b: [string], c: [any]}"},
		"all values are passed": {
			values:   "{image: {tag: x}, r: {cpu: 1}}",
			template: "{{ toYaml .Values | sha256sum }}{{ toYaml .Values.r }}{{ if .Values.omitted }}{{ end }}",
			want:     "{image: {tag: string}, omitted: any, r: map[any]}",
		},
		"labels among all values": {values: "l: {example.com/a: x}", template: "{{ toYaml .Values }}", want: "{l: map[any]}"},
		"a section is passed": {
			values:   section,
			template: "{{ toYaml .Values.s | sha256sum }}{{ toYaml .Values.s.labels }}" + printing("s.a", "s.b", "s.c", "s.d", "s.e", "s.f", "s.g", "s.h"),
			want:     "{s: {a: string, b: string, c: string, d: string, e: string, f: string, g: string, h: string, image: {tag: string}, labels: map[any]}}",
		},
		"a large config is passed": {values: section, template: "{{ toYaml .Values.s }}" + printing("s.a"), want: "{s: map[any]}"},
		"a computed key": {
			values: "{web: {r: {cpu: 1}}, which: web}", template: "{{ toYaml (index .Values .Values.which).r }}",
			want: "{web: {r: map[any]}, which: string}",
		},
		"defaults under a key": {
			values: "base: {name: x}", template: `{{ $_ := set $ "Values" (mergeOverwrite .Values.base .Values) }}` + printing("name"),
			want: "{base: map[any], name: string}",
		},
		"anchors and merge keys":   {values: "a: &a {x: true}\nb: {<<: *a, z: s}", want: "{a: {x: bool}, b: {x: bool, z: string}}"},
		"keys that are no strings": {values: "{1: x, yes: x}", want: "{1: string, true: string}"},
		"a broken template":        {values: "a: {b: x}", template: "{{ if .Values.c }}", want: "{a: {b: string}, c: any}"},
	})
}

func TestSubcharts(t *testing.T) {
	t.Parallel()
	chart := charttest.New(t, charttest.Files{
		"Chart.yaml": `{apiVersion: v2, name: app, version: 1.0.0, dependencies: [
			{name: db, version: 1.0.0, condition: "db.enabled,useDb"}, {name: db, version: 1.0.0, alias: cache, tags: [extras]}]}`,
		"values.yaml":                  "db:\n  # Ours.\n  size: 2",
		"charts/db/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0, description: A database.}",
		"charts/db/values.yaml":        "# Theirs.\nsize: 1\nglobal:\n  # Where images are.\n  registry: x",
		"charts/db/values.schema.json": `{"properties": {"size": {"type": "integer"}}}`,
		"charts/db/templates/a.yaml":   "{{ b64enc .Values.global.token }}",
	}).Root
	s := Of(chart)
	const global = "global: {registry: string, token: string}"
	assert.Equal(t, "{cache: {"+global+", size: int}, db: {enabled: bool, "+global+", size: int}, "+global+", tags: {extras: bool}, useDb: bool}", spell(s))
	assert.Equal(t, "The values of the sub-chart db. A database.", s.Keys["cache"].Doc)
	assert.Equal(t, "Ours.\n\nDefault: `2`.", s.Keys["db"].Keys["size"].Doc)
	assert.Equal(t, "Theirs.\n\nDefault: `1`.", s.Keys["cache"].Keys["size"].Doc)
	assert.Equal(t, "Where images are.", s.Keys["global"].Keys["registry"].Doc)
	assert.Equal(t, "Turns a sub-chart on or off.", s.Keys["useDb"].Doc)
	assert.Equal(t, s, Of(chart))
}

func size(s *Shape) (count, depth int) {
	inside := []*Shape{s.Item}
	for _, inner := range s.Keys {
		inside = append(inside, inner)
	}
	for _, inner := range inside {
		if inner != nil {
			c, d := size(inner)
			count += c
			depth = max(depth, d)
		}
	}
	return count + 1, depth + 1
}

// bomb is a schema of 40 definitions, each of which refers to the next ten times.
func bomb(layout, part string) string {
	var definitions []string
	for i := range 40 {
		var parts []string
		for j := range 10 {
			parts = append(parts, strings.ReplaceAll(part, "N", fmt.Sprint(j))+fmt.Sprintf(`{"$ref": "#/$defs/%d"}`, i+1))
		}
		definitions = append(definitions, fmt.Sprintf(`"%d": `+layout, i, strings.Join(parts, ",")))
	}
	return `{"properties": {"bomb": {"$ref": "#/$defs/0"}, "a": {"type": "integer"}}, "$defs": {` + strings.Join(definitions, ",") + "}}"
}

func TestHugeInputGivesABoundedType(t *testing.T) {
	t.Parallel()
	const integer = `"a": {"type": "integer"}`
	var parts []string
	for i := range 5000 {
		parts = append(parts, fmt.Sprintf(`{"properties": {"b": {"properties": {"k%d": {}}}}}`, i))
	}
	for name, r := range map[string]row{
		"references in properties": {schema: bomb(`{"properties": {%s}}`, `"kN": `)},
		"references in allOf":      {schema: bomb(`{"allOf": [%s]}`, "")},
		"references in anyOf":      {schema: bomb(`{"anyOf": [%s]}`, "")},
		"a long allOf":             {schema: `{"properties": {` + integer + `}, "allOf": [` + strings.Join(parts, ",") + "]}"},
		"a deep schema":            {schema: strings.Repeat(`{"properties": {`+integer+`, "b": `, 4000) + "{}" + strings.Repeat("}}", 4000)},
		"deep values":              {values: "a: 1\nb: " + strings.Repeat("{b: ", 2000) + strings.Repeat("}", 2000), template: "replicas: {{ .Values.a }}"},
		"a deep path":              {template: "replicas: {{ .Values.a }}\n{{ .Values" + strings.Repeat(".b", 2000) + " }}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := Of(r.chart(t))
			count, depth := size(s)
			assert.Less(t, count, mostSchemas)
			assert.LessOrEqual(t, depth, deepestKey+2)
			require.Contains(t, s.Keys, "a")
			assert.Equal(t, Integer, s.Keys["a"].Kind)
		})
	}
}

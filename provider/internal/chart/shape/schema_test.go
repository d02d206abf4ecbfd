package shape

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ofA is a schema that describes only the key a.
func ofA(schema string) string { return `{"properties": {"a": ` + schema + `}}` }

func TestSchemas(t *testing.T) {
	const closed = `"additionalProperties": false, "properties": {"b": {"type": "integer"}}`
	runRows(t, map[string]row{
		"it overrules the default": {values: `a: "1"`, schema: ofA(`{"type": "string"}`), want: "{a: string}"},
		"a list of types":          {schema: ofA(`{"type": ["string", "integer", "null"]}`), want: "{a: string|int}"},
		"a nullable map":           {schema: ofA(`{"type": ["object", "null"], ` + closed + `}`), want: "{a: {b: int}}"},
		"a map or a text":          {schema: ofA(`{"type": ["object", "string"]}`), want: "{a: any}"},
		"only null":                {schema: ofA(`{"type": "null"}`), want: "{a: any}"},
		"an unknown type":          {values: "a: true", schema: ofA(`{"type": "bool"}`), want: "{a: bool}"},
		"an enum":                  {schema: ofA(`{"enum": ["auto", true]}`), want: "{a: string|bool}"},
		"anyOf":                    {schema: ofA(`{"anyOf": [{"type": "integer"}, {"type": "number"}, {"type": "null"}]}`), want: "{a: number}"},
		"oneOf two maps":           {schema: ofA(`{"oneOf": [{` + closed + `}, {"properties": {"c": {"type": "string"}}}]}`), want: "{a: {b: int, c: string}}"},
		"oneOf two lists":          {schema: ofA(`{"type": "array", "oneOf": [{"items": {"type": "string"}}, {"maxItems": 1}]}`), want: "{a: [any]}"},
		"allOf":                    {schema: ofA(`{"allOf": [{"type": ["string", "number"]}, {"type": "integer"}]}`), want: "{a: int}"},
		"a condition's keys":       {schema: ofA(`{"if": {}, "then": {"properties": {"b": {"const": 1}}}}`), want: "{a: {b: any}}"},
		"items":                    {schema: ofA(`{"type": "array", "items": {` + closed + `}}`), want: "{a: [{b: int}]}"},
		"a tuple":                  {schema: ofA(`{"type": "array", "items": [{"type": "string"}]}`), want: "{a: [any]}"},
		"additionalProperties":     {schema: ofA(`{"additionalProperties": {"type": "string"}}`), want: "{a: map[string]}"},
		"patternProperties": {
			schema: ofA(`{"additionalProperties": false, "patternProperties": {"^x": {"type": "string"}, "^y": {"type": "boolean"}}}`),
			want:   "{a: map[string|bool]}",
		},
		"named and other keys": {schema: ofA(`{"properties": {"b": {"type": "integer"}}, "additionalProperties": {"type": "string"}}`), want: "{a: map[any]}"},
		"a partial one is filled in": {
			values: "{a: {c: x}, d: true}", template: "{{ if .Values.a.e }}{{ end }}", schema: ofA(`{"properties": {"b": {"type": "integer"}}}`),
			want: "{a: {b: int, c: string, e: any}, d: bool}",
		},
		"a closed one is not":       {template: "{{ toYaml .Values.a }}{{ .Values.a.c }}", schema: ofA(`{` + closed + `}`), want: "{a: {b: int}}"},
		"an open map, passed whole": {template: "{{ toYaml .Values.a }}", schema: ofA(`{"properties": {"b": {}}}`), want: "{a: map[any]}"},
		"an open map in a closed one": {
			template: "{{ toYaml .Values.a }}", schema: ofA(`{"additionalProperties": false, "properties": {"b": {"properties": {"c": {}}}}}`),
			want: "{a: {b: map[any]}}",
		},
		"a reference": {
			schema: `{"$id": "urn:app", "properties": {"a": {"$ref": "#/$defs/x~1y%20z"}, "b": {"$ref": "urn:app#/properties/a"}}, "$defs": {"x/y z": {"type": "string"}}}`,
			want:   "{a: string, b: string}",
		},
		"a recursive reference": {
			schema: `{"properties": {"a": {"$ref": "#/$defs/n"}, "b": {"$ref": "#"}}, "$defs": {"n": {"properties": {"next": {"$ref": "#/$defs/n"}}}}}`,
			want:   "{a: {next: any}, b: any}",
		},
		"a reference to nothing": {values: "a: x", schema: ofA(`{"$ref": "#/none/0"}`), want: "{a: string}"},
		"broken JSON":            {values: "a: x", schema: `{"properties": `, want: "{a: string}"},
		"misplaced keywords":     {values: "a: x", schema: `{"properties": [1], "allOf": {}, "type": [{}], "$ref": 1, "enum": 2}`, want: "{a: string}"},
		"a byte order mark":      {schema: "\uFEFF" + ofA(`{"type": "boolean"}`), want: "{a: bool}"},
	})
}

func TestNoOtherDocumentIsRead(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"x": {"type": "boolean"}}`), 0o600))
	for document, want := range map[string]string{server.URL: "{a: string}", "file://" + filepath.ToSlash(file): "{a: string}", "": "{a: int}"} {
		schema := fmt.Sprintf(`{"properties": {"a": {"$ref": "%s#/x"}}, "x": {"type": "integer"}}`, document)
		assert.Equal(t, want, spell(Of(row{values: "a: x", schema: schema}.chart(t))), document)
	}
}

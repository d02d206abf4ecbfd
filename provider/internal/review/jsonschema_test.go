package review_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

const schemaFile = "docs/report.schema.json"

type jsonSchema struct {
	Description, Type, Const string
	Ref                      string `json:"$ref"`
	Enum, Required           []string
	Items                    *jsonSchema
	Properties               map[string]jsonSchema
	Defs                     map[string]jsonSchema `json:"$defs"`
}

func publishedSchema(t *testing.T) (schema jsonSchema) {
	text, err := os.ReadFile("../../../" + schemaFile)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	return schema
}

func TestThePublishedSchemaDescribesEachFieldOfTheReport(t *testing.T) {
	t.Parallel()
	defs := publishedSchema(t).Defs
	var compare func(at string, goType reflect.Type, schema jsonSchema)
	compare = func(at string, goType reflect.Type, schema jsonSchema) {
		if name, refers := strings.CutPrefix(schema.Ref, "#/$defs/"); refers {
			at = name
			schema = defs[name]
		}
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		want := map[reflect.Kind]string{
			reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean", reflect.Slice: "array", reflect.Struct: "object",
		}[goType.Kind()]
		require.Equal(t, want, schema.Type, `set the "type" of %s in %s`, at, schemaFile)
		switch goType.Kind() {
		case reflect.Slice:
			require.NotNil(t, schema.Items, `give %s its "items" in %s`, at, schemaFile)
			compare(at+"[]", goType.Elem(), *schema.Items)
		case reflect.Struct:
			stale := maps.Clone(schema.Properties)
			var required []string
			for _, field := range reflect.VisibleFields(goType) {
				name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
				if !field.IsExported() || field.Anonymous || name == "-" {
					continue
				}
				require.NotEmpty(t, name, "give %s.%s a json tag", goType, field.Name)
				require.NotEmpty(t, schema.Properties[name].Description,
					`%s.%s is in the report: add %q, with a "description" and a "type", to the "properties" of %s in %s`, goType, field.Name, name, at, schemaFile)
				compare(at+"."+name, field.Type, schema.Properties[name])
				delete(stale, name)
				if options == "" {
					required = append(required, name)
				}
			}
			assert.Empty(t, slices.Collect(maps.Keys(stale)), "%s promises bots these fields of %s: keep them, or take a new format", schemaFile, at)
			assert.ElementsMatch(t, required, schema.Required, `list the fields without omitempty as "required" of %s in %s`, at, schemaFile)
		}
	}
	compare("release", reflect.TypeFor[review.Release](), defs["release"])
	compare("summary", reflect.TypeFor[review.Summary](), defs["summary"])
}

func TestThePublishedSchemaHasEachFormatAndKindOfRisk(t *testing.T) {
	t.Parallel()
	defs := publishedSchema(t).Defs
	var kinds []string
	for _, row := range review.RiskKinds {
		kinds = append(kinds, string(row.Kind))
	}
	list, _ := json.Marshal(kinds)
	assert.Equal(t, kinds, defs["risk"].Properties["kind"].Enum, `set the "enum" of risk.kind in %s to %s`, schemaFile, list)
	assert.Equal(t, review.Format, defs["release"].Properties["format"].Const)
	assert.Equal(t, review.SummaryFormat, defs["summary"].Properties["format"].Const)
}

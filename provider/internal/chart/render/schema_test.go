package render

import (
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/stretchr/testify/assert"
)

func TestASchemaIsCheckedUpToItsReferencesToOtherDocuments(t *testing.T) {
	t.Parallel()
	const far = `{"$ref": "https://127.0.0.1:1/defs.json#/definitions/Pod"}`
	for name, c := range map[string]struct{ rule, unfollowed string }{
		"a URL":           {far, "https://127.0.0.1:1/defs.json#/definitions/Pod"},
		"a file":          {`{"$ref": "file:///etc/hostname"}`, "file:///etc/hostname"},
		"a relative file": {`{"$ref": "../other.json"}`, "../other.json"},
		"a dialect":       {`{"$id": "inner", "$schema": "https://127.0.0.1:1/meta"}`, "https://127.0.0.1:1/meta"},
		"a dynamic one":   {`{"$dynamicRef": "https://127.0.0.1:1/x#meta"}`, "https://127.0.0.1:1/x#meta"},
		"under not":       {`{"not": ` + far + `}`, "Pod"},
		"under oneOf":     {`{"oneOf": [{"type": "object"}, ` + far + `]}`, "Pod"},
		"under if":        {`{"if": ` + far + `, "then": false}`, "Pod"},
		"closed by it":    {`{"allOf": [` + far + `], "unevaluatedProperties": false}`, "Pod"},
		"within":          {`{"$ref": "#/$defs/any"}`, ""},
		"within, by ID":   {`{"$ref": "https://example.com/any"}`, ""},
		"in data":         {`{"default": ` + far + `}`, ""},
	} {
		schema := `{"$defs": {"any": {"$id": "https://example.com/any"}}, "properties": {"size": {"type": "integer"}, "pod": ` + c.rule + `}}`
		chart := chartOf(t, files{"values.schema.json": schema, "values.yaml": "{size: 1, pod: {a: b}}"})
		result := rendered(t, chart, install(t))
		assert.Contains(t, strings.Join(result.Unfollowed, " "), c.unfollowed, name)
		assert.Equal(t, c.unfollowed == "", len(result.Unfollowed) == 0, name)
		assert.Equal(t, schema, string(result.Chart.Schema), name)

		chart.values = map[string]any{"size": "big"}
		_, err := chart.Render(t.Context(), install(t))
		assert.ErrorAs(t, err, new(*engine.SchemaError), name)
		assert.ErrorContains(t, err, "/size", name)
	}
}

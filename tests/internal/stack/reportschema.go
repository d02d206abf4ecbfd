package stack

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

var reportSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	root, err := tools.Checkout()
	if err != nil {
		return nil, err
	}
	return jsonschema.NewCompiler().Compile(filepath.Join(root, "docs", "report.schema.json"))
})

// ValidateReport holds a JSON file of a report to the published schema.
func ValidateReport(text string) error {
	schema, err := reportSchema()
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(document)
}

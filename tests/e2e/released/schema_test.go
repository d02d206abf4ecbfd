package released

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// breaks lists what a program written against the schema before would miss in the schema after.
func breaks(at string, before, after any) []string {
	was, isMap := before.(map[string]any)
	if !isMap {
		if reflect.DeepEqual(before, after) {
			return nil
		}
		return []string{fmt.Sprintf("%s was %v, and is %v", at, before, after)}
	}
	is, _ := after.(map[string]any)
	var found []string
	// Under these, a key is the name of a property, and so may well be "description".
	named := slices.Contains([]string{"properties", "inputProperties", "variables"}, path.Base(at))
	for _, key := range slices.Sorted(maps.Keys(was)) {
		switch {
		case is[key] == nil && named:
			found = append(found, at+"/"+key+" is gone")
		case named:
			found = append(found, breaks(at+"/"+key, was[key], is[key])...)
		case key == "enum":
			found = append(found, missing(at+" has lost the value", was[key], is[key])...)
		case key == "required":
			found = append(found, missing(at+" no longer always has", was[key], is[key])...)
		case !slices.Contains([]string{"description", "readme", "packageDescription", "version", "requiredInputs"}, key):
			found = append(found, breaks(at+"/"+key, was[key], is[key])...)
		}
	}
	if !named {
		found = append(found, missing(at+" now requires", is["requiredInputs"], was["requiredInputs"])...)
	}
	return found
}

// missing words the items of one list that another lacks. An enum's items are told apart by their values.
func missing(what string, items, from any) (found []string) {
	names := func(list any) (all []string) {
		entries, _ := list.([]any)
		for _, entry := range entries {
			if choice, ok := entry.(map[string]any); ok {
				entry = choice["value"]
			}
			all = append(all, fmt.Sprint(entry))
		}
		return all
	}
	for _, name := range names(items) {
		if !slices.Contains(names(from), name) {
			found = append(found, what+" "+name)
		}
	}
	return found
}

func decode(t *testing.T, text string) (schema map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &schema))
	return schema
}

func TestTodaysSchemaKeepsAllOfEachReleasedOne(t *testing.T) {
	t.Parallel()
	today := stack.New(t, nil, stack.Options{}).Stdout("package", "get-schema", "helmchain")
	changelog, err := os.ReadFile("../../../CHANGELOG.md")
	require.NoError(t, err)
	// An input may go only if the changelog says so, with its upgrade step.
	isAnnounced := func(broken string) bool {
		name, gone := strings.CutSuffix(path.Base(broken), " is gone")
		return gone && strings.Contains(string(changelog), "| `"+name+"` is gone")
	}
	for _, commit := range tools.Releases {
		text, err := tools.Git("show", commit+":schema.json")
		require.NoError(t, err)
		released := decode(t, string(text))
		for _, part := range []string{"config", "provider", "resources", "types"} {
			require.NotEmpty(t, released[part])
			assert.Empty(t, slices.DeleteFunc(breaks(part, released[part], decode(t, today)[part]), isAnnounced), commit)
		}
	}
}

func TestASchemaThatBreaksAProgramIsNoticed(t *testing.T) {
	t.Parallel()
	const before = `{"description": "old", "requiredInputs": ["chart"], "required": ["status"], "enum": [{"value": "safe"}],
		"inputProperties": {"description": {"type": "string"}, "timeout": {"type": "integer"}}}`
	for name, c := range map[string]struct{ old, now, want string }{
		"new words":            {`"old"`, `"new"`, ""},
		"a new input":          {`"timeout":`, `"more": {}, "timeout":`, ""},
		"a renamed input":      {`{"description": {`, `{"summary": {`, "r/inputProperties/description is gone"},
		"another type":         {`"integer"`, `"string"`, "r/inputProperties/timeout/type was integer, and is string"},
		"a new required input": {`["chart"]`, `["chart", "name"]`, "r now requires name"},
		"an optional output":   {`["status"]`, `[]`, "r no longer always has status"},
		"a lost choice":        {`"safe"`, `"careful"`, "r has lost the value safe"},
	} {
		after := strings.Replace(before, c.old, c.now, 1)
		assert.Equal(t, c.want, strings.Join(breaks("r", decode(t, before), decode(t, after)), "\n"), name)
	}
}

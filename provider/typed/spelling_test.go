package typed

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

type keyShapes = map[string]*shape.Shape

func objectOf(keys keyShapes) *shape.Shape  { return &shape.Shape{Kind: shape.Object, Keys: keys} }
func listOf(item *shape.Shape) *shape.Shape { return &shape.Shape{Kind: shape.List, Item: item} }
func mapOf(item *shape.Shape) *shape.Shape  { return &shape.Shape{Kind: shape.Map, Item: item} }

var aString = &shape.Shape{Kind: shape.String}

// sample sets every key of a shape, and each string to its path. rename turns the name of a property into what a program
// writes. Without it the keys are the chart's.
func sample(of *shape.Shape, path string, nesting int, rename func(string) string) any {
	switch of.Kind {
	case shape.Boolean:
		return true
	case shape.Integer, shape.Number:
		return 2.0
	case shape.Union:
		return sample(&shape.Shape{Kind: of.Choices[0]}, path, 0, nil)
	case shape.Object:
		values := map[string]any{}
		for key, name := range propertyNames(slices.Collect(maps.Keys(of.Keys))) {
			written := key
			if rename != nil {
				written = rename(name)
			}
			values[written] = sample(of.Keys[key], path+"/"+key, 0, rename)
		}
		return values
	case shape.List, shape.Map:
		if nesting == maxNesting {
			rename = nil
		}
		item := sample(of.Item, path, nesting+1, rename)
		if of.Kind == shape.List {
			return []any{item}
		}
		// Neither Python nor the Spelling may take these for properties.
		return map[string]any{"image_tag": item, "grafanaIni": item}
	}
	return path
}

func asNamed(name string) string { return name }

func spellingOf(t *testing.T, values *shape.Shape) (stored Spelling, encoded string) {
	_, spelling := Schema(Package{Name: "app", Base: baseSchema()}, values)
	data, err := json.Marshal(spelling)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &stored))
	return stored, string(data)
}

func TestASpellingHoldsOnlyWhatWasRenamed(t *testing.T) {
	_, encoded := spellingOf(t, objectOf(keyShapes{
		"image":   objectOf(keyShapes{"tag": aString}),
		"a.b":     listOf(objectOf(keyShapes{"": aString, "name": aString})),
		"servers": mapOf(objectOf(keyShapes{"port": aString})),
	}))
	assert.JSONEq(t, `{"keys": {"aB": "a.b"}, "inside": {"aB": {"each": {"keys": {"key": ""}}}}}`, encoded)
}

func TestRestore(t *testing.T) {
	inner := objectOf(keyShapes{"a.b": aString})
	spelling, _ := spellingOf(t, objectOf(keyShapes{"a.b": inner, "list": listOf(inner), "map": mapOf(inner), "free": mapOf(&shape.Shape{})}))
	for name, c := range map[string]struct{ given, want string }{
		"objects":                  {`{"aB": {"aB": 1}}`, `{"a.b": {"a.b": 1}}`},
		"lists":                    {`{"list": [{"aB": 1}, null]}`, `{"list": [{"a.b": 1}, null]}`},
		"a map's own keys":         {`{"map": {"aB": {"aB": 1}}}`, `{"map": {"aB": {"a.b": 1}}}`},
		"free-form maps":           {`{"free": {"aB": {"aB": 1}}}`, `{"free": {"aB": {"aB": 1}}}`},
		"unknown keys":             {`{"other": {"aB": 1}}`, `{"other": {"aB": 1}}`},
		"the chart's own spelling": {`{"a.b": {"a.b": 1}}`, `{"a.b": {"a.b": 1}}`},
		"both spellings":           {`{"a.b": {"a.b": 1, "c": 1}, "aB": {"aB": 2}}`, `{"a.b": {"a.b": 2, "c": 1}}`},
		"null removes a default":   {`{"aB": null}`, `{"a.b": null}`},
		"values of another type":   {`{"aB": [{"aB": 1}], "list": "x"}`, `{"a.b": [{"aB": 1}], "list": "x"}`},
	} {
		t.Run(name, func(t *testing.T) {
			var given, want any
			require.NoError(t, json.Unmarshal([]byte(c.given), &given))
			require.NoError(t, json.Unmarshal([]byte(c.want), &want))
			assert.Equal(t, props.From(want), spelling.Restore(props.From(given)))
		})
	}
}

func TestRestoreKeepsSecretsUnknownsAndDependencies(t *testing.T) {
	spelling, _ := spellingOf(t, objectOf(keyShapes{"a.b": listOf(objectOf(keyShapes{"a.b": aString}))}))
	marked := func(value property.Value) property.Value {
		return value.WithSecret(true).WithDependencies([]urn.URN{"urn:pulumi:s::p::t::n"})
	}
	values := func(key string) property.Value {
		unknown := marked(property.New(property.Computed))
		item := marked(property.New(map[string]property.Value{key: unknown}))
		return marked(property.New(map[string]property.Value{key: marked(property.New([]property.Value{item, unknown}))}))
	}
	assert.Equal(t, values("a.b"), spelling.Restore(values("aB")))
}

func randomShape(random *rand.Rand, depth int) *shape.Shape {
	if depth == 0 {
		return aString
	}
	switch random.IntN(5) {
	case 0:
		return listOf(randomShape(random, depth-1))
	case 1:
		return mapOf(randomShape(random, depth-1))
	}
	keys := keyShapes{}
	for _, key := range randomKeys(random) {
		keys[key] = randomShape(random, random.IntN(depth))
	}
	return objectOf(keys)
}

func TestRandomValuesReachTheChartAsItSpellsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		values := randomShape(random, 4)
		spelling, _ := spellingOf(t, values)
		require.Equal(t, props.From(sample(values, "", 0, nil)), spelling.Restore(props.From(sample(values, "", 0, asNamed))))
	}
}

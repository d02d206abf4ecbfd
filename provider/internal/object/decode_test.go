package object_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestADocumentIsReadAsKubernetesClientsReadIt(t *testing.T) {
	t.Parallel()
	scalar := rapid.SampledFrom([]string{
		"a", "b", "c", "'<&>'", "1", "-0.0", "1.0", "0.5", "1e3", "1e21", "0x1f", "017", "9223372036854775807", "18446744073709551615", ".inf", "~", "yes",
		"2001-02-03", "!!timestamp 2001-02-03", "!!binary /w==", "!!binary YQ==", `"\u2028\0"`, "<<", "*known", "[]", "{}",
	})
	var value func(t *rapid.T, depth int) string
	value = func(t *rapid.T, depth int) string {
		form := rapid.IntRange(0, min(depth, 2)).Draw(t, "form")
		if form == 0 {
			return scalar.Draw(t, "scalar")
		}
		items := make([]string, rapid.IntRange(1, 3).Draw(t, "items"))
		for i := range items {
			if items[i] = value(t, depth-1); form == 2 {
				// Keys differ, since the clients choose at random between two that JSON spells alike.
				items[i] = []string{scalar.Draw(t, "key"), "second", "third"}[i] + " : " + items[i]
			}
		}
		return []string{"", "[", "{"}[form] + strings.Join(items, " , ") + []string{"", " ]", " }"}[form]
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := rapid.SampledFrom([]string{"anchor: &known {x: [1]}\nvalue: ", ""}).Draw(t, "start") + value(t, 3)
			var want map[string]any
			data, wantErr := yaml.YAMLToJSON([]byte(text))
			if wantErr == nil {
				wantErr = json.Unmarshal(data, &want)
			}
			documents := []object.Document{{Text: text}}
			err := object.Decode(documents)
			require.Equal(t, wantErr != nil, err != nil, text)
			require.Equal(t, want, documents[0].Content, text)
		}
	})
}

func TestPlacingOneRenderLeavesTheNextUnplaced(t *testing.T) {
	t.Parallel()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}}"
	decoder := &object.Decoder{}
	for range 2 {
		documents := object.Split("a.yaml", secret+"\n---\n{apiVersion: v1, kind: List, items: ["+secret+"]}")
		require.NoError(t, decoder.Decode(documents))
		for _, d := range documents {
			objects, err := d.Objects()
			require.NoError(t, err)
			assert.Empty(t, objects[0].GetNamespace())
			objects[0].SetNamespace("shop")
		}
	}
}

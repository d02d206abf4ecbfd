package values

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/engine"
)

var (
	sampleKeys    = []string{"a", "b", "c", "a.b", "80", "on", "1.5", "global"}
	sampleScalars = []string{
		"null", "~", "", `"null"`, `'~'`, "Null", `""`, "[]", "{}", "true", "no", "Off", "y", `"true"`,
		"0", "-1", "1000000", "12345678901", "0644", "0x1F", "1_000", "089", "1.0", "1.10", "1e3", ".5", "1:30",
		"text", "é😀", `"a\tb\u00e9"`, "2024-01-02", "2024-01-02T03:04:05Z", "!!str 1", "!!float 1", "!!binary aGn/",
		"[1, null, {a: null}, [x]]", "*shared", "{<<: *shared, b: own}",
	}
)

func randomMap(random *rand.Rand, indent string) string {
	var text strings.Builder
	for range 1 + random.IntN(4) {
		text.WriteString(indent + sampleKeys[random.IntN(len(sampleKeys))] + ":")
		switch choice := random.IntN(10); {
		case choice < 4 && len(indent) < 6:
			text.WriteString("\n" + randomMap(random, indent+"  "))
		case choice == 4:
			fmt.Fprintf(&text, " |\n%s  one\n%[1]s  two\n", indent)
		default:
			text.WriteString(" " + sampleScalars[random.IntN(len(sampleScalars))] + "\n")
		}
	}
	return text.String()
}

func randomFile(random *rand.Rand) []byte {
	text := "shared: &shared {a: 1, b: [2]}\n" + randomMap(random, "")
	if random.IntN(4) == 0 {
		text = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// render shows the values that templates see, with their types, once they are laid over a chart's defaults.
func render(t *testing.T, defaults []byte, values dict) map[string]string {
	t.Helper()
	parsed, err := chartutil.ReadValues(defaults)
	require.NoError(t, err)
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "show"},
		Values:    parsed,
		Templates: []*chart.File{{Name: "templates/values", Data: []byte(`{{ toYaml .Values }} {{ printf "%#v" .Values }}`)}},
	}
	input, err := chartutil.ToRenderValues(c, values, chartutil.ReleaseOptions{}, nil)
	require.NoError(t, err)
	output, err := engine.Render(c, input)
	require.NoError(t, err)
	return output
}

func TestValuesRenderAsWithHelm(t *testing.T) {
	const cases = 300
	folder := t.TempDir()
	orderMattered := 0
	for seed := range uint64(cases) {
		random := rand.New(rand.NewPCG(seed, 0))
		defaults := randomFile(random)
		var helm helmvalues.Options
		var layers []dict
		for i := range 3 {
			file := File{Name: filepath.Join(folder, fmt.Sprint(i)), Data: randomFile(random)}
			require.NoError(t, os.WriteFile(file.Name, file.Data, 0o600))
			helm.ValueFiles = append(helm.ValueFiles, file.Name)
			layer, err := Parse(file)
			require.NoError(t, err, "seed %d", seed)
			layers = append(layers, layer)
		}
		want, err := helm.MergeValues(nil)
		require.NoError(t, err, "seed %d", seed)
		got, err := Merge(layers...)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
		require.Equal(t, render(t, defaults, want), render(t, defaults, got), "seed %d", seed)

		slices.Reverse(layers)
		reversed, err := Merge(layers...)
		require.NoError(t, err)
		if len(Changed(want, reversed)) > 0 {
			orderMattered++
		}
	}
	assert.Greater(t, orderMattered, cases/2, "the files overlap too little to expose a wrong merge")
}

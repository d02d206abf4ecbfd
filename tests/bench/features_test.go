package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachScenarioGrowsWithItsSize(t *testing.T) {
	bytesOf := func(s scenario) float64 {
		text, err := json.Marshal([]any{s.inputs, s.files})
		require.NoError(t, err)
		return float64(len(text))
	}
	for _, f := range features {
		assert.InDelta(t, 10, bytesOf(f.scenario(10*f.usual))/bytesOf(f.scenario(f.usual)), 1, f.name)
	}
}

// The Go program would pass over an input that it doesn't know, and time nothing.
func TestTheGoProgramTakesEachInput(t *testing.T) {
	program := strings.ToLower(readText("testdata/go/main.go"))
	for _, f := range features {
		for input := range f.scenario(f.usual).inputs {
			assert.Contains(t, program, "in."+strings.ToLower(input), f.name)
		}
	}
}

func TestAFeatureIsLinearOnlyIfItIsInEachLanguage(t *testing.T) {
	took := func(seconds, provider float64) runs {
		return runs{{{preview, elapsed}: seconds, {preview, providerCPU}: provider}}
	}
	tr := tour{options: options{factor: 10, workloads: []string{"git", "values"}, languages: []string{"yaml", "go"}}, results: map[stop]runs{
		{"values", "yaml", 100}: took(1, 1), {"values", "yaml", 1000}: took(13, 2),
		{"values", "go", 100}: took(2, 3), {"values", "go", 1000}: took(3, 4),
		{"git", "go", 50}: took(1, 1), {"git", "go", 500}: took(2, 3),
	}}
	assert.Equal(t, [][]string{
		{"", "Size", "YAML", "Go", "provider CPU", "Within 12.5x"},
		{"values: first preview", "100 / 1000 values", "1.00s / 13.00s", "2.00s / 3.00s", "2.00s / 3.00s", "**no**: time"},
		{"git: first preview", "50 / 500 objects", "", "1.00s / 2.00s", "1.00s / 3.00s", "yes"},
	}, tr.table())
}

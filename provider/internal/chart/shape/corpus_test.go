package shape

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

var measured = flag.String("shape.charts", "", "measure the types of all charts in this folder, and not of four")

// TestPublicCharts holds each chart's defaults and examples against its type, and then mistakes. With -v it gives the figures.
func TestPublicCharts(t *testing.T) {
	folder := cmp.Or(*measured, os.Getenv("HELMCHAIN_CHARTS"))
	if folder == "" {
		t.Skip("needs the folder of public charts that HELMCHAIN_CHARTS names")
	}
	patterns := []string{"cert-manager-*", "ingress-nginx-*", "metrics-server-*", "postgresql-*"}
	if *measured != "" {
		patterns = []string{"*"}
	}
	counts := tally{}
	for _, pattern := range patterns {
		archives, err := filepath.Glob(filepath.Join(folder, pattern+".tgz"))
		require.NoError(t, err)
		require.NotEmpty(t, archives)
		for _, archive := range archives {
			t.Run(filepath.Base(archive), func(t *testing.T) { measure(t, archive, counts) })
		}
	}
	for _, name := range sortedKeys(counts) {
		t.Logf("%6d %s", counts[name], name)
	}
	assert.Less(t, counts.share("examples: refused though read", "examples"), 0.01)
	// A type that takes anything would pass so far, and fails here.
	assert.Greater(t, counts.share("misspelt keys: caught", "misspelt keys"), 0.75)
	assert.Greater(t, counts.share("wrong types: caught", "wrong types"), 0.6)
	assert.Greater(t, counts.share("declared keys: described", "declared keys"), 0.65)
}

type tally map[string]int

func (t tally) share(part, all string) float64 { return float64(t[part]) / float64(t[all]) }

func (t tally) count(all, part string, isPart bool) {
	t[all]++
	if isPart {
		t[all+": "+part]++
	}
}

func measure(t *testing.T, archive string, counts tally) {
	chart, err := source.NewFetcher().Fetch(t.Context(), source.Spec{Chart: archive, Helm: engine.Helm3})
	require.NoError(t, err)
	start := time.Now()
	s := Of(chart.Root)
	t.Logf("took %v", time.Since(start))
	counts["charts"]++

	var reader reads.Reader
	defaults := reader.Defaults(chart.Root)
	assert.Empty(t, refusals(s, nil, defaults), "its own defaults")
	counts["defaults"] += countKeys(defaults)

	// Most charts need no such file.
	needed, _ := os.ReadFile(filepath.Join(filepath.Dir(archive), "values", chart.Name+".yaml"))
	for _, file := range append(slices.Clone(chart.Root.Raw), &engine.File{Name: "ci/needed.yaml", Data: needed}) {
		if isExample, _ := path.Match("ci/*.yaml", file.Name); !isExample {
			continue
		}
		example, err := values.Parse(values.File{Data: file.Data})
		if err != nil {
			continue
		}
		counts["examples"] += countKeys(example)
		for _, r := range refusals(s, nil, example) {
			verdict := "examples: refused though read"
			if !reader.Of(chart.Root, example).Root.Reads(r.path) {
				verdict = "examples: refused and never read"
			}
			counts[verdict] += max(1, countKeys(r.value))
			t.Logf("%s: %s: %s", verdict, file.Name, r)
		}
	}
	tryMistakes(s, chart.Root.Values, counts)
	countDocs(s, defaults, counts)
}

// tryMistakes misspells each key of the defaults, and gives each scalar a word for a number or a number for a word.
func tryMistakes(s *Shape, defaults map[string]any, counts tally) {
	refuses := func(at reads.Path, value any) bool {
		for _, key := range slices.Backward(at) {
			value = map[string]any{key: value}
		}
		return len(refusals(s, nil, value)) > 0
	}
	for at, value := range reads.Leaves(nil, defaults) {
		if len(at) == 0 {
			continue
		}
		misspelt := append(slices.Clone(at[:len(at)-1]), at[len(at)-1]+"x")
		counts.count("misspelt keys", "caught", refuses(misspelt, value))
		if kindOf(value) == texts {
			counts.count("wrong types", "caught", refuses(at, 2.0))
		} else if value != nil {
			counts.count("wrong types", "caught", refuses(at, "two"))
		}
	}
}

func countDocs(s *Shape, defaults any, counts tally) {
	fields, _ := defaults.(map[string]any)
	for key, inner := range s.Keys {
		isDescribed := inner.Doc != "" && !strings.HasPrefix(inner.Doc, "Default: ")
		counts.count("keys", "described", isDescribed)
		if _, isDeclared := fields[key]; isDeclared {
			counts.count("declared keys", "described", isDescribed)
		}
		counts["keys of kind "+kindNames[inner.Kind]]++
		countDocs(inner, fields[key], counts)
	}
	if s.Item != nil {
		countDocs(s.Item, nil, counts)
	}
}

// countKeys counts the keys that hold no further keys, also inside lists.
func countKeys(value any) (count int) {
	items, _ := value.([]any)
	for _, item := range items {
		count += countKeys(item)
	}
	fields, _ := value.(map[string]any)
	for _, inner := range fields {
		count += max(1, countKeys(inner))
	}
	return count
}

// refusal is a value that a type checker would not let through.
type refusal struct {
	path   reads.Path
	value  any
	reason string
}

func (r refusal) String() string {
	return fmt.Sprintf("%s = %.60s: %s", r.path, fmt.Sprintf("%#v", r.value), r.reason)
}

var accepted = map[Kind]kinds{
	Any: anything, String: texts, Boolean: booleans, Integer: integers, Number: numbers, List: lists, Map: mappings, Object: mappings,
}

// refusals stands in for a type checker. Every key is optional, so null always passes.
func refusals(s *Shape, at reads.Path, value any) (all []refusal) {
	if s == nil {
		return []refusal{{at, value, "no such key"}}
	}
	allowed := accepted[s.Kind]
	for _, choice := range s.Choices {
		allowed |= accepted[choice]
	}
	if value == nil || s.Kind == Any {
		return nil
	}
	if !allowed.has(kindOf(value)) {
		return []refusal{{at, value, fmt.Sprintf("not %.60s", spell(s))}}
	}
	items, _ := value.([]any)
	for i, item := range items {
		all = append(all, refusals(s.Item, append(slices.Clip(at), fmt.Sprintf("[%d]", i)), item)...)
	}
	fields, _ := value.(map[string]any)
	for _, key := range sortedKeys(fields) {
		all = append(all, refusals(cmp.Or(s.Item, s.Keys[key]), append(slices.Clip(at), key), fields[key])...)
	}
	return all
}

var kindNames = map[Kind]string{
	Any: "any", String: "string", Boolean: "bool", Integer: "int", Number: "number", List: "list", Map: "map", Object: "object", Union: "union",
}

// spell writes a type on one line, as in {hosts: [string], labels: map[any], port: string|int}.
func spell(s *Shape) string {
	var parts []string
	switch s.Kind {
	case List:
		return "[" + spell(s.Item) + "]"
	case Map:
		return "map[" + spell(s.Item) + "]"
	case Object:
		for _, key := range sortedKeys(s.Keys) {
			parts = append(parts, key+": "+spell(s.Keys[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Union:
		for _, choice := range s.Choices {
			parts = append(parts, kindNames[choice])
		}
		return strings.Join(parts, "|")
	}
	return kindNames[s.Kind]
}

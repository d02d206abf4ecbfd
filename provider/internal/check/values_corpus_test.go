package check

import (
	"cmp"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var allCharts = flag.Bool("values.all", false, "measure the check `values` on both folders of public charts, and not on three charts")

const typosPerChart = 30

// TestValuesOfPublicCharts gives each chart its own values, and then typos of its keys. With -v it lists each finding and each miss.
func TestValuesOfPublicCharts(t *testing.T) {
	folder := os.Getenv("HELMCHAIN_CHARTS")
	if folder == "" || testing.Short() {
		t.Skip("needs the folder of public charts that HELMCHAIN_CHARTS names")
	}
	patterns := []string{filepath.Join(folder, "grafana-*"), filepath.Join(folder, "ingress-nginx-*"), filepath.Join(folder, "postgresql-*")}
	if *allCharts {
		more := cmp.Or(os.Getenv("HELMCHAIN_MORE_CHARTS"), filepath.Join(folder, "..", "more-charts"))
		patterns = []string{filepath.Join(folder, "*"), filepath.Join(more, "*")}
	}
	counts := map[string]int{}
	for _, pattern := range patterns {
		archives, err := filepath.Glob(pattern + ".tgz")
		require.NoError(t, err)
		for _, archive := range archives {
			t.Run(filepath.Base(archive), func(t *testing.T) {
				c := openPublicChart(t, archive, counts)
				c.tryOwnValues()
				c.tryTypos()
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[name], name)
	}
	assert.GreaterOrEqual(t, counts["typos found"]*100, 95*(counts["typos"]-counts["typos that a render passes through"]))
}

type publicChart struct {
	*testing.T
	chart *source.Chart
	// needed holds the values without which it doesn't render.
	needed map[string]any
	reader reads.Reader
	counts map[string]int
}

func openPublicChart(t *testing.T, archive string, counts map[string]int) *publicChart {
	chart, err := source.NewFetcher().Fetch(t.Context(), source.Spec{Chart: archive, Helm: engine.Helm3})
	require.NoError(t, err)
	// Most charts need no such file.
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(archive), "values", chart.Name+".yaml"))
	needed, err := values.Parse(values.File{Data: text})
	require.NoError(t, err)
	counts["charts"]++
	return &publicChart{T: t, chart: chart, needed: needed, counts: counts}
}

// render gives nil if the chart doesn't render with some values.
func (c *publicChart) render(given draft.Values) *draft.Draft {
	base, err := model.Offline("", []string{"monitoring.coreos.com/v1", "monitoring.coreos.com/v1/ServiceMonitor", "cert-manager.io/v1"})
	require.NoError(c, err)
	given.Layers = slices.Insert(given.Layers, 0, c.needed)
	in := draft.Input{Chart: c.chart, Values: given, Release: shopApp, Timeout: time.Minute, SkipSchema: true, SkipCRDs: true}
	d := draft.Probe(c.Context(), in, draft.Options{Revision: 1, Operation: plan.Install, Preview: true}, model.New(base, nil))
	if d.Record == nil {
		return nil
	}
	return d
}

// check returns the details of the findings, by their keys.
func (c *publicChart) check(d *draft.Draft) map[string]string {
	r, err := checkValues(c.Context(), &Prepared{Release: Release{Draft: d}})
	require.NoError(c, err)
	found := map[string]string{}
	for _, f := range r.Findings {
		found[strings.TrimPrefix(f.Source, "value ")] = f.Detail
	}
	return found
}

// tryOwnValues holds the analysis to what a render shows: no key that it takes for unread may have an effect.
func (c *publicChart) tryOwnValues() {
	assert.Empty(c, c.reader.Of(c.chart.Root, c.needed).Root.Unread(c.needed), "the folder's values for it")
	for _, raw := range c.chart.Root.Raw {
		isExample, _ := path.Match("ci/*.yaml", raw.Name)
		if raw.Name != "values.yaml" && !isExample {
			continue
		}
		file := values.File{Name: raw.Name, Data: raw.Data}
		layer, err := values.Parse(file)
		if err != nil {
			continue
		}
		kind := map[bool]string{true: "ci/*.yaml", false: "values.yaml"}[isExample]
		c.counts[kind+": files"]++
		for range reads.Leaves(nil, layer) {
			c.counts[kind+": keys"]++
		}
		unread := c.reader.Of(c.chart.Root, layer).Root.Unread(layer)
		if len(unread) == 0 {
			continue
		}
		c.counts[kind+": keys that nothing reads"] += len(unread)
		d := c.render(draft.Values{Layers: []map[string]any{layer}, Files: []values.File{file}})
		if d == nil {
			c.counts[kind+": files with such keys that don't render"]++
			continue
		}
		assert.ElementsMatch(c, unread, d.Ignored(c.Context(), unread), raw.Name)
		for key, detail := range c.check(d) {
			c.counts[kind+": findings"]++
			c.Logf("%s: %s: %s", raw.Name, key, detail)
			assert.True(c, isExample, "a false alarm")
		}
	}
}

// typo is a key that the chart doesn't declare, in place of one that it does.
type typo struct {
	path, meant reads.Path
	// marker is its value, by which a render shows that it was passed through.
	marker string
}

// mistakes each spoil the last key of a path.
var mistakes = []func(parent reads.Path, key string) reads.Path{
	func(parent reads.Path, key string) reads.Path {
		return append(parent, key[:len(key)/2]+key[len(key)/2+1:])
	},
	func(parent reads.Path, key string) reads.Path {
		return append(parent, key[:1]+key[2:3]+key[1:2]+key[3:])
	},
	func(parent reads.Path, key string) reads.Path { return append(parent, key+"s") },
	func(parent reads.Path, key string) reads.Path { return append(parent, strings.ToLower(key)) },
	func(parent reads.Path, key string) reads.Path {
		return append(parent, strings.ToLower(capital.ReplaceAllString(key, "_$0")))
	},
	func(parent reads.Path, key string) reads.Path {
		return reads.Path{strings.Join(append(parent, key), ".")}
	},
	func(parent reads.Path, key string) reads.Path { return append(parent[:max(0, len(parent)-1)], key) },
}

var capital = regexp.MustCompile(`[A-Z]`)

func (c *publicChart) seedTypos() (typos []typo) {
	var keys []reads.Path
	for key := range reads.Leaves(nil, c.chart.Root.Values) {
		if len(key) > 0 && len(key[len(key)-1]) >= 3 {
			keys = append(keys, key)
		}
	}
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(c.chart.Name))), 0))
	for _, i := range random.Perm(len(keys)) {
		meant := keys[i]
		spoilt := mistakes[random.IntN(len(mistakes))](slices.Clone(meant[:len(meant)-1]), meant[len(meant)-1])
		_, isDeclared := spoilt.In(c.reader.Defaults(c.chart.Root))
		isTaken := slices.ContainsFunc(typos, func(other typo) bool { return slices.Equal(other.path, spoilt) })
		if !isDeclared && !isTaken && len(typos) < typosPerChart {
			typos = append(typos, typo{spoilt, meant, fmt.Sprintf("typo%dmarker", len(typos))})
		}
	}
	return typos
}

func nested(path reads.Path, value any) map[string]any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value.(map[string]any)
}

func withTypos(typos []typo, layers ...map[string]any) draft.Values {
	layers = slices.Clone(layers)
	for _, typo := range typos {
		layers = append(layers, nested(typo.path, typo.marker))
	}
	return draft.Values{Layers: layers}
}

func (c *publicChart) tryTypos() {
	typos := c.seedTypos()
	root := c.reader.Of(c.chart.Root, c.needed).Root
	// The others may keep the chart from rendering, and the check has nothing to say about them.
	unread := slices.DeleteFunc(slices.Clone(typos), func(typo typo) bool { return root.Reads(typo.path) })
	d := c.render(withTypos(unread))
	if d == nil {
		assert.Nil(c, c.render(draft.Values{}), "keys that nothing reads keep it from rendering")
		c.counts["charts that don't render offline"]++
		return
	}
	found := c.check(d)
	seeded := len(typos)
	c.counts["typos"] += seeded
	missed := slices.DeleteFunc(typos, func(typo typo) bool {
		for i := range typo.path {
			if detail, isFound := found[typo.path[:i+1].String()]; isFound {
				c.counts["typos found"]++
				if strings.Contains(detail, "did you mean "+typo.meant.String()) {
					c.counts["typos found, with the key that was meant"]++
				}
				return true
			}
		}
		return false
	})
	left := c.notPassedThrough(missed)
	if len(left) > 0 {
		left = c.notPassedThrough(left, c.switchesFor(left)...)
	}
	c.counts["typos that a render passes through"] += len(missed) - len(left)
	c.Logf("of %d typos, %d found and %d passed through", seeded, seeded-len(missed), len(missed)-len(left))
	for _, typo := range left {
		c.Logf("missed: %s", typo.path)
	}
}

// notPassedThrough leaves out the typos that show in a render or break it. It asks nothing of the analysis.
func (c *publicChart) notPassedThrough(typos []typo, layers ...map[string]any) []typo {
	if len(typos) == 0 {
		return nil
	}
	d := c.render(withTypos(typos, layers...))
	switch half := len(typos) / 2; {
	case d != nil:
		var data []string
		for _, o := range d.Record.All() {
			data = append(data, object.SecretData(o.Unstructured)...)
		}
		return slices.DeleteFunc(slices.Clone(typos), func(typo typo) bool {
			return d.Record.Mentions(typo.marker) || strings.Contains(strings.Join(data, " "), typo.marker)
		})
	case half > 0:
		return append(c.notPassedThrough(typos[:half], layers...), c.notPassedThrough(typos[half:], layers...)...)
	}
	return nil
}

// switchesFor turns on the features that some typos are in, as far as the chart then still renders.
func (c *publicChart) switchesFor(typos []typo) (layers []map[string]any) {
	tried := map[string]bool{}
	for _, typo := range typos {
		var more []map[string]any
		for i := range typo.path {
			for _, name := range []string{"enabled", "enable", "create"} {
				key := append(slices.Clone(typo.path[:i]), name)
				if value, _ := key.In(c.reader.Defaults(c.chart.Root)); value == false && !tried[key.String()] {
					tried[key.String()] = true
					more = append(more, nested(key, true))
				}
			}
		}
		if len(more) > 0 && c.render(draft.Values{Layers: slices.Concat(layers, more)}) != nil {
			layers = append(layers, more...)
		}
	}
	return layers
}

package source

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
)

// Chart is a fetched chart. It is shared between callers, who must not change it.
type Chart struct {
	Name, Version, AppVersion string
	// Settled is the exact version that keeps to this chart, where what was asked for would move on to a newer one.
	Settled string
	// Digest covers the names and contents of the loaded files, with those of sub-charts, and nothing else.
	Digest string
	// Published holds the digest of each chart that was downloaded for it, by name and version.
	Published map[string]string
	// Commits has one for each chart that was read from git for it.
	Commits []Commit
	// Cached says that one of the published ones came from the cache, and that its source may have other content by now.
	Cached bool
	// Unconfirmed, if set, is why the source gave no answer about that, or about a git ref.
	Unconfirmed error
	// Warnings say where it may not be the chart that was meant, although Helm takes it too.
	Warnings []string
	// Literal says that its files and its values are objects, and that nothing in it is a template.
	Literal bool

	// Helm is the version whose engine has read it, and Root is what that made of it.
	Helm engine.Version
	Root *engine.Chart
}

func newChart(helm engine.Version, root *engine.Chart) *Chart {
	return &Chart{
		Name: root.Name(), Version: root.Metadata.Version, AppVersion: root.Metadata.AppVersion, Digest: digest(root),
		Helm: helm, Root: root,
	}
}

// Renumbered returns the chart with another version and application version.
func (c *Chart) Renumbered(version, appVersion string) *Chart {
	renumbered := *c
	root := *c.Root
	metadata := *c.Root.Metadata
	metadata.Version = version
	metadata.AppVersion = appVersion
	root.Metadata = &metadata
	renumbered.Root = &root
	renumbered.Version = version
	renumbered.AppVersion = appVersion
	return &renumbered
}

// ReadBy returns the chart as the engine of a version reads its files.
func (c *Chart) ReadBy(helm engine.Version) (_ *Chart, err error) {
	if helm == c.Helm || c.Literal {
		return c, nil
	}
	read := *c
	read.Helm = helm
	read.Root, err = reload(engines.Of(helm), c.Root)
	return &read, err
}

func reload(helm engine.Engine, from *engine.Chart) (*engine.Chart, error) {
	chart, err := helm.Load(from.Raw)
	if err != nil {
		return nil, err
	}
	for _, subchart := range from.Subcharts {
		if subchart, err = reload(helm, subchart); err != nil {
			return nil, err
		}
		chart.Subcharts = append(chart.Subcharts, subchart)
	}
	return chart, nil
}

// Files returns a short hash of each file, by name: enough to say which ones differ between two charts.
func (c *Chart) Files() map[string]string {
	files := map[string]string{}
	for _, file := range c.Root.Raw {
		files[file.Name] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(file.Data))
	}
	return files
}

func digest(chart *engine.Chart) string {
	hash := sha256.New()
	byName := func(a, b *engine.File) int { return strings.Compare(a.Name, b.Name) }
	for _, file := range slices.SortedStableFunc(slices.Values(chart.Raw), byName) {
		fmt.Fprintf(hash, "file %q %d\n", file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	digests := make([]string, len(chart.Subcharts))
	for i, subchart := range chart.Subcharts {
		digests[i] = digest(subchart)
	}
	slices.Sort(digests)
	fmt.Fprintf(hash, "charts %q\n", digests)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Texts returns the contents of all its files, with those of sub-charts.
func (c *Chart) Texts() (texts [][]byte) {
	c.Root.Walk(func(chart *engine.Chart) {
		for _, file := range chart.Raw {
			texts = append(texts, file.Data)
		}
	})
	return texts
}

// Mentions reports whether any of the chart's files has a text.
func (c *Chart) Mentions(text string) (found bool) {
	has := func(file *engine.File) bool { return bytes.Contains(file.Data, []byte(text)) }
	c.Root.Walk(func(chart *engine.Chart) { found = found || slices.ContainsFunc(chart.Raw, has) })
	return found
}

// Literal returns the chart of a release that has no templates. Its files hold objects as they are to be applied.
func Literal(files map[string][]byte) *Chart {
	made := &engine.Chart{Metadata: &engine.Metadata{APIVersion: "v2", Name: "manifests", Version: "1.0.0"}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		made.Raw = append(made.Raw, &engine.File{Name: name, Data: files[name]})
	}
	made.Files = made.Raw
	c := newChart(engine.Helm3, made)
	c.Literal = true
	return c
}

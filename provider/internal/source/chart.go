package source

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// Chart is a fetched chart. It is shared between callers, who must not change it.
type Chart struct {
	Name, Version, AppVersion string
	// Digest covers the names and contents of the loaded files, with those of sub-charts, and nothing else.
	Digest string
	// Mislisted says that a repository's index gave it for a version that it doesn't have.
	Mislisted bool
	// Literal says that its files and its values are objects, and that nothing in it is a template.
	Literal bool

	root *loaded
}

// loaded is a chart that never changes. Its sub-charts are kept beside it, because Helm links a sub-chart to one
// parent and these may have several.
type loaded struct {
	chart     *chart.Chart
	subcharts []*loaded
}

func newChart(root *loaded) *Chart {
	metadata := root.chart.Metadata
	return &Chart{
		Name:       metadata.Name,
		Version:    metadata.Version,
		AppVersion: metadata.AppVersion,
		Digest:     root.digest(),
		root:       root,
	}
}

// Copy returns the chart for one render, which may change anything in it but the bytes of its files.
func (c *Chart) Copy() *chart.Chart { return c.root.copy() }

// Renumbered returns the chart with another version and application version.
func (c *Chart) Renumbered(version, appVersion string) *Chart {
	renumbered, root, own, metadata := *c, *c.root, *c.root.chart, *c.root.chart.Metadata
	metadata.Version, metadata.AppVersion = version, appVersion
	own.Metadata, root.chart, renumbered.root = &metadata, &own, &root
	renumbered.Version, renumbered.AppVersion = version, appVersion
	return &renumbered
}

// Files returns a short hash of each file, by name: enough to say which ones differ between two charts.
func (c *Chart) Files() map[string]string {
	files := map[string]string{}
	for _, file := range c.root.chart.Raw {
		files[file.Name] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(file.Data))
	}
	return files
}

func (l *loaded) digest() string {
	hash := sha256.New()
	byName := func(a, b *chart.File) int { return strings.Compare(a.Name, b.Name) }
	for _, file := range slices.SortedStableFunc(slices.Values(l.chart.Raw), byName) {
		fmt.Fprintf(hash, "file %q %d\n", file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	digests := make([]string, len(l.subcharts))
	for i, subchart := range l.subcharts {
		digests[i] = subchart.digest()
	}
	slices.Sort(digests)
	fmt.Fprintf(hash, "charts %q\n", digests)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func (l *loaded) copy() *chart.Chart {
	c := *l.chart
	c.Raw, c.Templates, c.Files = copyEach(c.Raw), copyEach(c.Templates), copyEach(c.Files)
	c.Values = copyValue(c.Values).(map[string]any)

	metadata := *c.Metadata
	metadata.Sources, metadata.Keywords = slices.Clone(metadata.Sources), slices.Clone(metadata.Keywords)
	metadata.Maintainers = copyEach(metadata.Maintainers)
	metadata.Annotations = maps.Clone(metadata.Annotations)
	metadata.Dependencies = copyDependencies(metadata.Dependencies)
	c.Metadata = &metadata

	if c.Lock != nil {
		lock := *c.Lock
		lock.Dependencies = copyDependencies(lock.Dependencies)
		c.Lock = &lock
	}
	for _, subchart := range l.subcharts {
		c.AddDependency(subchart.copy())
	}
	return &c
}

func copyDependencies(from []*chart.Dependency) []*chart.Dependency {
	to := copyEach(from)
	for _, dependency := range to {
		if dependency != nil {
			dependency.Tags = slices.Clone(dependency.Tags)
			dependency.ImportValues = copyValue(dependency.ImportValues).([]any)
		}
	}
	return to
}

func copyEach[T any](from []*T) []*T {
	to := slices.Clone(from)
	for i, item := range to {
		if item != nil {
			copied := *item
			to[i] = &copied
		}
	}
	return to
}

func copyValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		copied := maps.Clone(v)
		for key, item := range copied {
			copied[key] = copyValue(item)
		}
		return copied
	case []any:
		copied := slices.Clone(v)
		for i, item := range copied {
			copied[i] = copyValue(item)
		}
		return copied
	}
	return value
}

// Texts returns the contents of all its files, with those of sub-charts.
func (c *Chart) Texts() [][]byte { return c.root.texts() }

func (l *loaded) texts() (texts [][]byte) {
	for _, file := range l.chart.Raw {
		// A packed sub-chart has its turn below.
		if !strings.HasPrefix(file.Name, "charts/") {
			texts = append(texts, file.Data)
		}
	}
	for _, subchart := range l.subcharts {
		texts = append(texts, subchart.texts()...)
	}
	return texts
}

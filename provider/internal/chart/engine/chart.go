package engine

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"time"
)

// Chart is a loaded chart. It is shared, and so never changed. Its JSON is that of a release record's chart.
//
// The fields of these types are named as in each version of Helm, since Convert goes by their names.
type Chart struct {
	// Raw holds the files that it was loaded from.
	Raw       []*File        `json:"-"`
	Metadata  *Metadata      `json:"metadata"`
	Lock      *Lock          `json:"lock"`
	Templates []*File        `json:"templates"`
	Values    map[string]any `json:"values"`
	Schema    []byte         `json:"schema"`
	Files     []*File        `json:"files"`
	Subcharts []*Chart       `json:"-"`
}

// File is named by its path in its chart.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Metadata is Chart.yaml. A template can tell an empty list from none, so its JSON keeps that.
type Metadata struct {
	Name         string            `json:"name,omitzero"`
	Home         string            `json:"home,omitzero"`
	Sources      []string          `json:"sources,omitzero"`
	Version      string            `json:"version,omitzero"`
	Description  string            `json:"description,omitzero"`
	Keywords     []string          `json:"keywords,omitzero"`
	Maintainers  []*Maintainer     `json:"maintainers,omitzero"`
	Icon         string            `json:"icon,omitzero"`
	APIVersion   string            `json:"apiVersion,omitzero"`
	Condition    string            `json:"condition,omitzero"`
	Tags         string            `json:"tags,omitzero"`
	AppVersion   string            `json:"appVersion,omitzero"`
	Deprecated   bool              `json:"deprecated,omitzero"`
	Annotations  map[string]string `json:"annotations,omitzero"`
	KubeVersion  string            `json:"kubeVersion,omitzero"`
	Dependencies []*Dependency     `json:"dependencies,omitzero"`
	Type         string            `json:"type,omitzero"`
}

// Maintainer is one of Chart.yaml's.
type Maintainer struct {
	Name  string `json:"name,omitzero"`
	Email string `json:"email,omitzero"`
	URL   string `json:"url,omitzero"`
}

// Dependency declares a sub-chart.
type Dependency struct {
	Name         string   `json:"name"`
	Version      string   `json:"version,omitzero"`
	Repository   string   `json:"repository"`
	Condition    string   `json:"condition,omitzero"`
	Tags         []string `json:"tags,omitzero"`
	Enabled      bool     `json:"enabled,omitzero"`
	ImportValues []any    `json:"import-values,omitzero"`
	Alias        string   `json:"alias,omitzero"`
}

// Lock is Chart.lock.
type Lock struct {
	Generated    time.Time     `json:"generated"`
	Digest       string        `json:"digest"`
	Dependencies []*Dependency `json:"dependencies"`
}

// Name is the chart's own, or the alias of a resolved sub-chart.
func (c *Chart) Name() string { return c.Metadata.Name }

// Walk visits the chart, and then its sub-charts at every depth.
func (c *Chart) Walk(visit func(*Chart)) {
	visit(c)
	for _, subchart := range c.Subcharts {
		subchart.Walk(visit)
	}
}

// Edited returns the chart with edit applied to a shallow copy of it and of each sub-chart.
func (c *Chart) Edited(edit func(*Chart)) *Chart {
	edited := *c
	edited.Subcharts = make([]*Chart, len(c.Subcharts))
	for i, subchart := range c.Subcharts {
		edited.Subcharts[i] = subchart.Edited(edit)
	}
	edit(&edited)
	return &edited
}

// CRDFiles returns what Helm installs from crds/ folders, each named by its path from the outermost chart.
func (c *Chart) CRDFiles() (files []File) {
	for _, file := range c.Files {
		extension := strings.ToLower(path.Ext(file.Name))
		if strings.HasPrefix(file.Name, "crds/") && (extension == ".yaml" || extension == ".yml" || extension == ".json") {
			files = append(files, File{Name: path.Join(c.Name(), file.Name), Data: file.Data})
		}
	}
	for _, subchart := range c.Subcharts {
		for _, file := range subchart.CRDFiles() {
			files = append(files, File{Name: path.Join(c.Name(), "charts", file.Name), Data: file.Data})
		}
	}
	return files
}

// Holds reports whether a text stands in the templates or the defaults of the chart or a sub-chart.
func (c *Chart) Holds(text string) bool {
	has := func(file *File) bool { return bytes.Contains(file.Data, []byte(text)) }
	inDefaults := func(file *File) bool { return file.Name == "values.yaml" && has(file) }
	return slices.ContainsFunc(c.Templates, has) || slices.ContainsFunc(c.Raw, inDefaults) ||
		slices.ContainsFunc(c.Subcharts, func(subchart *Chart) bool { return subchart.Holds(text) })
}

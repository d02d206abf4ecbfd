// Package corpus reads a folder of public charts, and writes the Pulumi programs and Helm arguments that deploy them.
//
// The folder holds chart archives, values files and index.tsv, whose rows are in dependency order and have at least the
// columns name, file, namespace, needs and values. The optional column older names an earlier version's archive in the
// subfolder older. A "-" stands for no value.
package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Chart is a chart and how to deploy it.
type Chart struct {
	// Name is the name of both the release and the Pulumi resource.
	Name      string
	Namespace string
	// Path and ValuesFile are absolute. ValuesFile may be empty.
	Path, ValuesFile string
	// OlderPath is the absolute path of an earlier version, or empty.
	OlderPath string
	// Needs names the charts that this one depends on.
	Needs []string
	// Inputs are further inputs of the Pulumi resource.
	Inputs map[string]any
}

// Charts is a list in which each chart follows those that it needs.
type Charts []Chart

// Platform names twelve charts that a platform team might run together.
var Platform = []string{
	"prometheus-operator-crds", "cert-manager", "external-secrets", "argo-cd", "istio-base", "istiod",
	"cloudnative-pg", "cnpg-cluster", "flagger", "podinfo", "rancher-backup-crd", "rancher-backup",
}

var columns = []string{"name", "file", "namespace", "needs", "values"}

// Read reads the indexes of folders as one list, so a chart may need one of an earlier folder.
func Read(dirs ...string) (charts Charts, err error) {
	for _, dir := range dirs {
		if charts, err = charts.withFolder(dir); err != nil {
			return nil, err
		}
	}
	return charts, nil
}

func (cs Charts) withFolder(dir string) (Charts, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	index := filepath.Join(dir, "index.tsv")
	text, err := os.ReadFile(index)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
	header := strings.Split(lines[0], "\t")
	for _, column := range columns {
		if !slices.Contains(header, column) {
			return nil, fmt.Errorf("%s has no column %q", index, column)
		}
	}
	if len(lines) == 1 {
		return nil, fmt.Errorf("%s lists no chart", index)
	}
	for i, line := range lines[1:] {
		chart, err := parseRow(dir, header, strings.Split(line, "\t"))
		if err == nil {
			err = cs.admit(chart)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", index, i+2, err)
		}
		cs = append(cs, chart)
	}
	return cs, nil
}

func parseRow(dir string, header, cells []string) (Chart, error) {
	if len(cells) != len(header) {
		return Chart{}, fmt.Errorf("the row has %d columns, and the header %d", len(cells), len(header))
	}
	cell := func(column string) string { return cells[slices.Index(header, column)] }
	chart := Chart{Name: releaseName(cell("name")), Namespace: cell("namespace"), Path: filepath.Join(dir, cell("file"))}
	if values := cell("values"); values != "-" {
		chart.ValuesFile = filepath.Join(dir, values)
	}
	if slices.Contains(header, "older") && cell("older") != "-" {
		chart.OlderPath = filepath.Join(dir, "older", cell("older"))
	}
	if needs := cell("needs"); needs != "-" {
		chart.Needs = strings.Split(releaseName(needs), ",")
	}
	return chart, nil
}

// releaseName drops dots, since charts name Services after their release.
func releaseName(name string) string { return strings.ReplaceAll(name, ".", "-") }

func (cs Charts) admit(chart Chart) error {
	if cs.Has(chart.Name) {
		return fmt.Errorf("%s is listed twice", chart.Name)
	}
	for _, need := range chart.Needs {
		if !cs.Has(need) {
			return fmt.Errorf("%s needs %s, which no earlier row lists", chart.Name, need)
		}
	}
	return nil
}

// Has reports whether a chart is in the list.
func (cs Charts) Has(name string) bool { return slices.Contains(cs.Names(), name) }

// Names returns the charts' names in order.
func (cs Charts) Names() []string {
	names := make([]string, len(cs))
	for i, chart := range cs {
		names[i] = chart.Name
	}
	return names
}

// Select returns the named charts and all that they need, directly or not.
func (cs Charts) Select(names ...string) (Charts, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		if !cs.Has(releaseName(name)) {
			return nil, fmt.Errorf("the index lists no chart %q", name)
		}
		wanted[releaseName(name)] = true
	}
	for _, chart := range slices.Backward(cs) {
		if wanted[chart.Name] {
			for _, need := range chart.Needs {
				wanted[need] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(cs), func(chart Chart) bool { return !wanted[chart.Name] }), nil
}

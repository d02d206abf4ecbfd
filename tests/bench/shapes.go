package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

const widgetSpec = `{type: object, required: [size], properties: {size: {type: integer}}, ` +
	`x-kubernetes-validations: [{rule: "self.size > 0"}]}`

// writeChains writes charts that each bring a CRD and a workload. All but the first have instances of their parent's CRD
// and of the first chart's, so that the end of a chain must see its start.
func writeChains(dir string, size, depth int) (corpus.Charts, error) {
	nameOf := func(i int) string { return fmt.Sprintf("chart-%03d", i) }
	var charts corpus.Charts
	for i := range size {
		name := nameOf(i)
		chart := corpus.Chart{Name: name, Namespace: name, Path: filepath.Join(dir, name)}
		objects := []string{e2e.WidgetCRD(group(name), widgetSpec), e2e.Deployment(name, ""), service(name), configMap(name)}
		if i > 0 {
			parent := nameOf(parentOf(i, depth))
			chart.Needs = []string{parent}
			objects = append(objects, widget(parent, "of-parent"), widget(nameOf(0), "of-first"))
		}
		if err := writeChart(chart, [][]string{objects}); err != nil {
			return nil, err
		}
		charts = append(charts, chart)
	}
	return charts, nil
}

// parentOf hangs chains of a given depth side by side from chart 0. The depth is bounded because the API server holds
// an instance of a new CRD for 2 s, which each link of a chain must wait for in turn.
func parentOf(chart, depth int) int {
	if (chart-1)%depth == 0 {
		return 0
	}
	return chart - 1
}

// writeLargeChart writes one chart with ten objects in each template. A CRD takes the place of the very first.
func writeLargeChart(dir string, size int) (corpus.Charts, error) {
	chart := corpus.Chart{Name: "large", Namespace: "large", Path: dir}
	var templates [][]string
	for i := range size / 10 {
		name := fmt.Sprintf("part-%03d", i)
		templates = append(templates, []string{
			configMap(name + "-a"), configMap(name + "-b"), configMap(name + "-c"), configMap(name + "-d"),
			widget(chart.Name, name+"-a"), widget(chart.Name, name+"-b"),
			e2e.Deployment(name, ""), service(name),
			core("ServiceAccount", name, ""), core("Secret", name, "stringData: {token: not-so-secret}"),
		})
	}
	templates[0][0] = e2e.WidgetCRD(group(chart.Name), widgetSpec)
	return corpus.Charts{chart}, writeChart(chart, templates)
}

func writeChart(chart corpus.Chart, templates [][]string) error {
	if err := os.MkdirAll(filepath.Join(chart.Path, "templates"), 0o755); err != nil {
		return err
	}
	files := map[string]string{"Chart.yaml": "apiVersion: v2\nname: " + chart.Name + "\nversion: 1.0.0\n"}
	for i, objects := range templates {
		files[fmt.Sprintf("templates/%03d.yaml", i)] = e2e.Documents(objects...)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(chart.Path, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func group(chart string) string { return chart + ".example.com" }

func widget(chart, name string) string { return e2e.Widget(group(chart), name, "{size: 1}") }

func configMap(name string) string {
	return e2e.ConfigMap(name, `{release: {{ quote .Release.Name }} }`)
}

func service(name string) string {
	return core("Service", name, "spec: {selector: {app: "+name+"}, ports: [{port: 80}]}")
}

func core(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: %s\n%s\n", kind, name, rest)
}

package main

import (
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func helmCommands(step string, charts corpus.Charts) [][]string {
	var commands [][]string
	switch step {
	case up:
		for _, chart := range charts {
			commands = append(commands, chart.HelmArgs("install", "--create-namespace", "--wait"))
		}
	case upgrade:
		for _, chart := range charts {
			commands = append(commands, chart.HelmArgs("upgrade", "--wait", "--set", newLabelPath(chart)+"="+newLabelValue))
		}
	case destroy:
		for _, chart := range slices.Backward(charts) {
			commands = append(commands, []string{"uninstall", chart.Name, "--namespace", chart.Namespace, "--wait"})
		}
	}
	return commands
}

// helmfileCommands leave out the update of repositories and dependencies, which archives don't need.
func helmfileCommands(step string) [][]string {
	switch step {
	case up, upgrade:
		return [][]string{{"sync", "--skip-deps"}}
	case destroy:
		return [][]string{{"destroy", "--skip-charts"}}
	}
	return nil
}

// helmfileOf returns a helmfile.yaml whose releases wait for each other by `needs`, and otherwise run all at once.
func helmfileOf(charts corpus.Charts) (string, error) {
	helm, err := tools.Path(tools.Helm3)
	if err != nil {
		return "", err
	}
	ids := map[string]string{}
	var releases []any
	for _, chart := range charts {
		ids[chart.Name] = chart.Namespace + "/" + chart.Name
		var needs, values []any
		for _, need := range chart.Needs {
			needs = append(needs, ids[need])
		}
		if chart.ValuesFile != "" {
			values = append(values, chart.ValuesFile)
		}
		if own, ok := chart.Inputs["values"]; ok {
			values = append(values, own)
		}
		releases = append(releases, map[string]any{"name": chart.Name, "namespace": chart.Namespace, "chart": chart.Path, "needs": needs, "values": values})
	}
	text, err := yaml.Marshal(map[string]any{
		"helmBinary":   helm,
		"helmDefaults": map[string]any{"createNamespace": true, "wait": true, "deleteWait": true},
		"releases":     releases,
	})
	return string(text), err
}

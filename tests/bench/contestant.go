package main

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// The steps of a trial, as -steps names them.
const (
	preview   = "preview"
	up        = "up"
	unchanged = "unchanged"
	refresh   = "refresh"
	destroy   = "destroy"
)

var (
	allSteps   = []string{preview, up, unchanged, refresh, destroy}
	stepTitles = map[string]string{preview: "first preview", up: "up", unchanged: "unchanged preview", refresh: "refresh", destroy: "destroy"}
)

// A contestant is a way to deploy charts. The Helm CLI has no resource and no plugin.
type contestant struct {
	name, title string
	resource    corpus.ResourceType
	plugin      string
}

var (
	helmCLI     = contestant{name: "helm", title: "Helm CLI"}
	peerRelease = contestant{"release", "Release", corpus.PeerRelease, string(tools.Peer)}
	peerChart   = contestant{"chart", "v4 Chart", corpus.PeerChart, string(tools.Peer)}
	helmchain   = contestant{"helmchain", "helmchain", corpus.Helmchain, "pulumi-resource-helmchain"}

	contestants = []contestant{helmCLI, peerRelease, peerChart, helmchain}
)

func contestantNames() []string {
	var names []string
	for _, c := range contestants {
		names = append(names, c.name)
	}
	return names
}

func (c contestant) tool() tools.Tool {
	if c == helmCLI {
		return tools.Helm3
	}
	return tools.Pulumi
}

// commands returns the arguments of each command that makes up a step, and none if the contestant has no such step.
func (c contestant) commands(step string, charts corpus.Charts) [][]string {
	if c == helmCLI {
		return helmCommands(step, charts)
	}
	switch {
	case step == preview, step == unchanged && c == peerChart:
		// The v4 Chart shows a change wherever a chart generates a value.
		return [][]string{{"preview"}}
	case step == unchanged:
		return [][]string{{"preview", "--expect-no-changes"}}
	}
	return [][]string{{step, "--yes", "--skip-preview"}}
}

func helmCommands(step string, charts corpus.Charts) [][]string {
	var commands [][]string
	switch step {
	case up:
		for _, chart := range charts {
			commands = append(commands, chart.HelmArgs("install", "--create-namespace", "--wait"))
		}
	case destroy:
		for _, chart := range slices.Backward(charts) {
			commands = append(commands, []string{"uninstall", chart.Name, "--namespace", chart.Namespace, "--wait"})
		}
	}
	return commands
}

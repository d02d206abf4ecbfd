package main

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const ourPlugin = "pulumi-resource-helmchain"

// A contestant is a way to deploy charts. The Helm CLI has no resource and no plugin.
type contestant struct {
	name, title string
	resource    corpus.ResourceType
	plugin      string
	// setting is an entry of the stack's config, as key=value.
	setting string
}

var (
	helmCLI     = contestant{name: "helm", title: "Helm"}
	peerRelease = contestant{name: "release", title: "Release", resource: corpus.PeerRelease, plugin: string(tools.Peer)}
	peerChart   = contestant{name: "chart", title: "v4 Chart", resource: corpus.PeerChart, plugin: string(tools.Peer)}
	helmchain   = contestant{name: "helmchain", title: "helmchain", resource: corpus.Helmchain, plugin: ourPlugin}
	unwatched   = contestant{title: "unwatched", resource: corpus.Helmchain, plugin: ourPlugin, setting: "helmchain:watchComponents=false"}

	// contestants are those that -contestants can name.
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
	case step == preview, step == changed, step == unchanged && c == peerChart:
		// The v4 Chart shows a change wherever a chart generates a value.
		return [][]string{{"preview"}}
	case step == unchanged:
		return [][]string{{"preview", "--expect-no-changes"}}
	case step == upgrade:
		return [][]string{{"up", "--yes", "--skip-preview"}}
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
	case upgrade:
		for _, chart := range charts {
			commands = append(commands, chart.HelmArgs("upgrade", "--wait", "--set", "commonLabels."+newLabel+"="+newLabelValue))
		}
	case destroy:
		for _, chart := range slices.Backward(charts) {
			commands = append(commands, []string{"uninstall", chart.Name, "--namespace", chart.Namespace, "--wait"})
		}
	}
	return commands
}

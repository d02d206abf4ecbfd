package main

import (
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const ourPlugin = "pulumi-resource-helmchain"

// A contestant is a way to deploy charts. Only those whose tool is Pulumi have a resource and a plugin.
type contestant struct {
	name, title string
	tool        tools.Tool
	resource    corpus.ResourceType
	plugin      string
	// commit is the released commit whose plugin runs in place of today's.
	commit string
	// setting is an entry of the stack's config, as key=value.
	setting string
	// switchedOn is a variable of the environment that is true.
	switchedOn string
}

var (
	helmCLI     = contestant{name: "helm", title: "Helm", tool: tools.Helm3}
	helmfile    = contestant{name: "helmfile", title: "helmfile", tool: tools.Helmfile}
	peerRelease = contestant{name: "release", title: "Release", tool: tools.Pulumi, resource: corpus.PeerRelease, plugin: string(tools.Peer)}
	peerChart   = contestant{name: "chart", title: "v4 Chart", tool: tools.Pulumi, resource: corpus.PeerChart, plugin: string(tools.Peer)}
	helmchain   = contestant{name: "helmchain", title: "helmchain", tool: tools.Pulumi, resource: corpus.Helmchain, plugin: ourPlugin}
	released    = helmchain.at(tools.Releases[len(tools.Releases)-1])
	unwatched   = helmchain.with("unwatched", "helmchain:watchComponents=false")
	// uncheckpointed has the engine encode the state once, at the end, and so shows what all else costs.
	uncheckpointed = helmchain.switchingOn("uncheckpointed", "PULUMI_SKIP_CHECKPOINTS")

	// contestants are those that -contestants can name.
	contestants = []contestant{helmCLI, helmfile, peerRelease, peerChart, released, helmchain, uncheckpointed}
)

func (c contestant) at(commit string) contestant {
	c.name = "released"
	c.title = commit
	c.commit = commit
	return c
}

func (c contestant) with(title, setting string) contestant {
	c.name = title
	c.title = title
	c.setting = setting
	return c
}

func (c contestant) switchingOn(title, variable string) contestant {
	c = c.with(title, c.setting)
	c.switchedOn = variable
	return c
}

func contestantNames() []string {
	var names []string
	for _, c := range contestants {
		names = append(names, c.name)
	}
	return names
}

// commands returns the arguments of each command that makes up a step, and none if the contestant has no such step.
func (c contestant) commands(step string, charts corpus.Charts) [][]string {
	switch {
	case c == helmCLI:
		return helmCommands(step, charts)
	case c == helmfile:
		return helmfileCommands(step)
	case step == preview, step == cached, step == changed, step == unchanged && c == peerChart:
		// The v4 Chart shows a change wherever a chart generates a value.
		return [][]string{{"preview"}}
	case step == generate:
		return [][]string{{"package", "add", "helmchain", "--extension", "./inputs/chart"}}
	case step == unchanged:
		return [][]string{{"preview", "--expect-no-changes"}}
	case step == upgrade:
		return [][]string{{"up", "--yes", "--skip-preview"}}
	}
	return [][]string{{step, "--yes", "--skip-preview"}}
}

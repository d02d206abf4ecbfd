package main

import (
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// The steps of a trial, as -steps names them.
const (
	preview   = "preview"
	up        = "up"
	unchanged = "unchanged"
	changed   = "changed"
	upgrade   = "upgrade"
	refresh   = "refresh"
	destroy   = "destroy"
)

var (
	allSteps   = []string{preview, up, unchanged, changed, upgrade, refresh, destroy}
	stepTitles = map[string]string{
		preview: "first preview", up: "install", unchanged: "unchanged preview", changed: "changed preview",
		upgrade: "upgrade", refresh: "refresh", destroy: "destroy",
	}
)

// withUp puts steps in order, and adds up if a later step needs it.
func withUp(steps []string) []string {
	installs := slices.ContainsFunc(steps, func(step string) bool { return step != preview })
	return slices.DeleteFunc(slices.Clone(allSteps), func(step string) bool {
		return !slices.Contains(steps, step) && (step != up || !installs)
	})
}

// The label that the changed preview and the upgrade add to the value commonLabels.
const newLabel, newLabelValue = "team", "platform"

func changesLabels(step string) bool { return step == changed || step == upgrade }

func withNewLabel(charts corpus.Charts) corpus.Charts {
	charts = slices.Clone(charts)
	for i, chart := range charts {
		inputs := map[string]any{"values": map[string]any{"commonLabels": map[string]any{newLabel: newLabelValue}}}
		maps.Copy(inputs, chart.Inputs)
		charts[i].Inputs = inputs
	}
	return charts
}

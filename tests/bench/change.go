package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// The label that the changed preview and the upgrade add to every chart's values.
const newLabel, newLabelValue = "team", "platform"

// labelValues names the value that takes labels, for the charts that don't call it commonLabels.
// A chart that has no such value gets a new revision with the same objects.
var labelValues = map[string]string{
	"argo-cd":        "global.additionalLabels",
	"cert-manager":   "global.commonLabels",
	"cloudnative-pg": "podLabels",
	"cnpg-cluster":   "cluster.additionalLabels",
	"flagger":        "podLabels",
	"istiod":         "podLabels",
	"podinfo":        "podAnnotations",
}

func changesLabels(step string) bool { return step == changed || step == upgrade }

func newLabelPath(chart corpus.Chart) string {
	return cmp.Or(labelValues[chart.Name], "commonLabels") + "." + newLabel
}

func withNewLabel(charts corpus.Charts) corpus.Charts {
	charts = slices.Clone(charts)
	for i, chart := range charts {
		var values any = newLabelValue
		for _, key := range slices.Backward(strings.Split(newLabelPath(chart), ".")) {
			values = map[string]any{key: values}
		}
		inputs := map[string]any{"values": values}
		maps.Copy(inputs, chart.Inputs)
		charts[i].Inputs = inputs
	}
	return charts
}

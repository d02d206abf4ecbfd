package corpus

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// ResourceType is a Pulumi resource that deploys a chart.
type ResourceType string

// Ours, and the two of pulumi-kubernetes.
const (
	Helmchain   ResourceType = stack.ChartType
	PeerRelease ResourceType = "kubernetes:helm.sh/v3:Release"
	PeerChart   ResourceType = "kubernetes:helm.sh/v4:Chart"
)

// Program returns the resources section of a Pulumi YAML program with one resource for each chart.
func (cs Charts) Program(as ResourceType) (string, error) {
	declarations := map[string]string{}
	for _, chart := range cs {
		inputs := map[string]any{"chart": chart.Path, "name": chart.Name, "namespace": chart.Namespace}
		if chart.ValuesFile != "" {
			inputs["valueYamlFiles"] = []any{FileAsset(chart.ValuesFile)}
		}
		needs := slices.Clone(chart.Needs)
		if as == PeerChart {
			// It has no createNamespace.
			namespace := "namespace-" + chart.Namespace
			declarations[namespace] = stack.Declare("kubernetes:core/v1:Namespace", namespace, fmt.Sprintf("metadata: {name: %q}", chart.Namespace))
			needs = append(needs, namespace)
		} else {
			inputs["createNamespace"] = true
		}
		maps.Copy(inputs, chart.Inputs)
		properties, err := stack.Entries(inputs)
		if err != nil {
			return "", fmt.Errorf("the inputs of %s: %w", chart.Name, err)
		}
		var options []string
		if len(needs) > 0 {
			options = append(options, stack.DependsOn(needs...))
		}
		declarations[chart.Name] = stack.Declare(string(as), chart.Name, properties, options...)
	}
	return "resources:\n" + strings.Join(slices.Sorted(maps.Values(declarations)), ""), nil
}

// FileAsset is how a program passes a file to an input.
func FileAsset(path string) any { return map[string]any{"fn::fileAsset": path} }

// HelmArgs returns the arguments of a Helm command, such as install or template, for the chart.
func (c Chart) HelmArgs(command string, flags ...string) []string {
	args := []string{command, c.Name, c.Path, "--namespace", c.Namespace}
	if c.ValuesFile != "" {
		args = append(args, "--values", c.ValuesFile)
	}
	return append(args, flags...)
}

package corpus

import (
	"maps"

	"sigs.k8s.io/yaml"
)

// ResourceType is a Pulumi resource that deploys a chart.
type ResourceType string

// Ours, and the two of pulumi-kubernetes.
const (
	Helmchain   ResourceType = "helmchain:index:Chart"
	PeerRelease ResourceType = "kubernetes:helm.sh/v3:Release"
	PeerChart   ResourceType = "kubernetes:helm.sh/v4:Chart"
)

// Program returns the resources section of a Pulumi YAML program with one resource for each chart.
func (cs Charts) Program(as ResourceType) (string, error) {
	resources := map[string]any{}
	for _, chart := range cs {
		inputs := map[string]any{"chart": chart.Path, "name": chart.Name, "namespace": chart.Namespace}
		if chart.ValuesFile != "" {
			inputs["valueYamlFiles"] = []any{FileAsset(chart.ValuesFile)}
		}
		var dependsOn []string
		for _, need := range chart.Needs {
			dependsOn = append(dependsOn, "${"+need+"}")
		}
		if as == PeerChart {
			// It has no createNamespace.
			namespace := "namespace-" + chart.Namespace
			resources[namespace] = map[string]any{
				"type": "kubernetes:core/v1:Namespace", "properties": map[string]any{"metadata": map[string]any{"name": chart.Namespace}},
			}
			dependsOn = append(dependsOn, "${"+namespace+"}")
		} else {
			inputs["createNamespace"] = true
		}
		maps.Copy(inputs, chart.Inputs)
		resource := map[string]any{"type": as, "properties": inputs}
		if len(dependsOn) > 0 {
			resource["options"] = map[string]any{"dependsOn": dependsOn}
		}
		resources[chart.Name] = resource
	}
	text, err := yaml.Marshal(map[string]any{"resources": resources})
	return string(text), err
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

package main

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// otherType is served by the engine itself. No resource costs less, so none shows more of what watching it adds.
const otherType = "pulumi:index:Stash"

// program returns a Pulumi.yaml with the charts and some other resources. Those depend on the first chart, so that they
// are registered after the provider has begun to watch.
func program(charts corpus.Charts, as corpus.ResourceType, others int) (string, error) {
	resources, err := charts.Program(as)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("name: bench\nruntime: yaml\n" + resources)
	for i := range others {
		fmt.Fprintf(&text, "  other-%d: {type: %q, properties: {input: %[1]d}, options: {dependsOn: [\"${%[3]s}\"]}}\n", i, otherType, charts[0].Name)
	}
	return text.String(), nil
}

// Command pulumi-resource-kubernetes serves the pulumi-kubernetes provider, which the migration tests and benchmarks
// run beside ours. Its own main package embeds generated files that its Go module doesn't hold.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

// The tool builder overlays schema.json from the provider's module.
//
//go:embed schema.json
var schema []byte

func main() {
	provider.Serve("kubernetes", version.Version, schema, []byte("{}"))
}

package typed

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const (
	// A class's token is in helmchain's own package, because Python and Node.js choose a resource's provider by that. In
	// the chart's package, they would pass over an explicit provider for the default one.
	classPrefix = spec.Package + ":index/"
	// moduleFormat leaves out what follows the slash, so that the class is at the root of its SDK.
	moduleFormat = "([^/]*)(?:/.*)?"
)

func classToken(pkg, class string) string { return classPrefix + pkg + ":" + class }

// PackageOf returns the name of the package that a typed class is from.
func PackageOf(class tokens.Type) string {
	pkg, _, _ := strings.Cut(strings.TrimPrefix(class.String(), classPrefix), ":")
	return pkg
}

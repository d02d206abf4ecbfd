// Package urn relates the names of Charts, of their Releases and of the components around them.
package urn

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// URN is how the engine names a resource.
type URN = resource.URN

// IsComponent reports the type of a Chart or a Manifests. Comments say Chart for both.
func IsComponent(kind tokens.Type) bool { return kind == spec.Chart || kind == spec.Manifests }

// IsChart is IsComponent for a URN.
func IsChart(text string) bool { return IsComponent(URN(text).Type()) }

// ReleaseOf returns the Release inside a Chart.
func ReleaseOf(chart URN) URN {
	return resource.NewURN(chart.Stack(), chart.Project(), chart.QualifiedType(), spec.Release, chart.Name())
}

// ChartOf returns the Chart that a Release is inside, if it is.
func ChartOf(release URN) (URN, bool) {
	outer, inside := strings.CutSuffix(string(release.QualifiedType()), resource.URNTypeDelimiter+spec.Release)
	if !inside {
		return "", false
	}
	chart := resource.NewURN(release.Stack(), release.Project(), "", tokens.Type(outer), release.Name())
	return chart, IsComponent(chart.Type())
}

// AsParent is empty for the stack, which is no part of its children's URNs.
func AsParent(name string) URN {
	if parent := URN(name); parent.IsValid() && parent.QualifiedType() != resource.RootStackType {
		return parent
	}
	return ""
}

// Declared returns the resource that the program declares for a Release: its Chart, if it has one.
func Declared(release URN) URN {
	if chart, inside := ChartOf(release); inside {
		return chart
	}
	return release
}

// Stack names a resource's project and stack.
func Stack(of URN) string { return fmt.Sprintf("%s/%s", of.Project(), of.Stack()) }

// IsDefaultProvider is false for a provider that the program declares.
func IsDefaultProvider(provider URN) bool { return providers.IsDefaultProvider(provider) }

// IsProvider reports a provider of any package.
func IsProvider(name URN) bool { return providers.IsProviderType(name.Type()) }

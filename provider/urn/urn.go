package provider

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// isComponent reports the type of a Chart or a Manifests. Comments say Chart for both.
func isComponent(kind tokens.Type) bool { return kind == spec.Chart || kind == spec.Manifests }

func isChart(urn string) bool { return isComponent(resource.URN(urn).Type()) }

func releaseOf(chart resource.URN) resource.URN {
	return resource.NewURN(chart.Stack(), chart.Project(), chart.QualifiedType(), spec.Release, chart.Name())
}

// chartOf returns the Chart that a Release is inside, if it is.
func chartOf(release resource.URN) (resource.URN, bool) {
	outer, inside := strings.CutSuffix(string(release.QualifiedType()), resource.URNTypeDelimiter+spec.Release)
	if !inside {
		return "", false
	}
	chart := resource.NewURN(release.Stack(), release.Project(), "", tokens.Type(outer), release.Name())
	return chart, isComponent(chart.Type())
}

// asParent is empty for the stack, which is no part of its children's URNs.
func asParent(urn string) resource.URN {
	if parent := resource.URN(urn); parent.IsValid() && parent.QualifiedType() != resource.RootStackType {
		return parent
	}
	return ""
}

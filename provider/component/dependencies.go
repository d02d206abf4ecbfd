package component

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/output"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// linksTo describes dependencies. Those that can bring nothing are left out.
func linksTo(ctx context.Context, m *monitor, names []string) ([]*dependency.Link, error) {
	var links []*dependency.Link
	for _, text := range names {
		name := urn.URN(text)
		if !bringsObjects(name) {
			continue
		}
		// A Chart's Release stands for the Chart.
		name = urn.Declared(name)
		link, err := m.links.Try(name, func() (*dependency.Link, error) { return linkTo(ctx, m, name) })
		if err != nil {
			return nil, err
		}
		if link != nil && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links, nil
}

// bringsObjects reports a resource of this provider, or of pulumi-kubernetes.
func bringsObjects(name urn.URN) bool {
	return isOurs(name) || strings.HasPrefix(string(name.Type()), peerPackage+":")
}

// imageBuilders names the dependencies that may push an image, which its registry doesn't have yet in a preview. Nothing
// says what a resource of another provider does, so that is each one which the update will create or change.
func imageBuilders(ctx context.Context, m *monitor, dependencies []string) (names []string) {
	for _, text := range dependencies {
		name := urn.URN(text)
		if bringsObjects(name) || urn.IsProvider(name) {
			continue
		}
		if outputs, err := m.outputsOf(ctx, name); err != nil || !m.foreignOutputs[name].Equals(property.New(outputs)) {
			names = append(names, name.Name())
		}
	}
	return names
}

func isOurs(name urn.URN) bool { return urn.IsComponent(name.Type()) || name.Type() == spec.Release }

func linkTo(ctx context.Context, m *monitor, name urn.URN) (*dependency.Link, error) {
	outputs, err := m.outputsOf(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case name.Type() == peerRelease:
		return peerReleaseLink(name, outputs, m.run.Files), nil
	case !isOurs(name):
		return objectLink(name, outputs), nil
	}
	l := releaseLink(name, outputs)
	if urn.IsComponent(name.Type()) {
		name = urn.ReleaseOf(name)
	}
	program.Complete(m.run, l, name)
	l.Next, err = linksTo(ctx, m, output.ProvidesOf(outputs).DependsOn)
	return l, err
}

// releaseLink describes a Chart or a Release by its outputs.
func releaseLink(name urn.URN, outputs property.Map) *dependency.Link {
	var status release.Status
	props.Recode(props.Plain(outputs.Get("status")), &status)
	provided := output.ProvidesOf(outputs)
	l := &dependency.Link{
		ID: string(name), Release: status.Release(), Cluster: provided.Cluster, ClusterUID: provided.ClusterUID,
		Unknown: !outputs.Get("resourceNames").IsMap(), Secret: outputs.Get("provides").Secret(), Changes: outputs.Get("lastApplied").IsComputed(),
	}
	l.Brings(provided.CRDs, provided.APIs)
	l.Model = model.Dependency{
		Name: name.Name(), Release: l.Release, CRDs: provided.CRDs, APIs: provided.APIs, Promised: provided.Promised,
		Pending: l.Changes, UnknownAPIs: l.Unknown,
	}
	return l
}

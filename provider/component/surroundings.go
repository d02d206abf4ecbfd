package component

import (
	"context"
	"slices"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// surroundingsOf describes what the components around a Chart come after, beyond what it has inherited from them.
// The watcher sees that only by chance, so it may inform the checks, and never the Release's inputs or dependencies.
func surroundingsOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest, inherited []string) ([]*dependency.Link, error) {
	ancestors := m.run.Journal.Tree().Lineage(string(urn.AsParent(request.GetParent())))
	if !m.run.Config.WatchComponents || len(ancestors) == 0 {
		return nil, nil
	}
	var others []string
	for _, ancestor := range ancestors {
		others = append(others, ancestor.DependsOn...)
	}
	links, err := linksTo(ctx, m, slices.DeleteFunc(others, func(name string) bool { return slices.Contains(inherited, name) }))
	if err != nil || !request.GetDryRun() {
		// In an update, the component has waited for what it depends on, and the cluster shows that.
		return links, err
	}
	outermost := ancestors[0].ID
	// One that was registered before the first Chart can't depend on a Chart, so only pulumi-kubernetes can have brought it an API.
	if !m.run.Journal.Tree().Has(outermost) && cli.MayRunProvider(peerPackage) {
		name := "what component " + urn.URN(outermost).Name() + " depends on"
		links = append(links, &dependency.Link{ID: outermost, Model: model.Dependency{Name: name, Expected: true, UnknownAPIs: true}})
	}
	return links, nil
}

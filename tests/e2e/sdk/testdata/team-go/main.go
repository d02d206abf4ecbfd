// Two charts, each two components deep, and a Manifests. The other team programs are the same.
// It is built with the go.mod of examples/go.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/helmchain/pulumi-helmchain/sdk/go/helmchain"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func layer(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) pulumi.Resource {
	component := &struct{ pulumi.ResourceState }{}
	return must(component, ctx.RegisterComponentResource("test:index:Layer", name, component, opts...))
}

func nested(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Parent(layer(ctx, name+"-inner", pulumi.Parent(layer(ctx, name, opts...))))
}

func declareApp(ctx *pulumi.Context, opts ...pulumi.ResourceOption) *helmchain.Chart {
	return must(helmchain.NewChart(ctx, "app", &helmchain.ChartArgs{
		Chart:  pulumi.String(config.Require(ctx, "app")),
		Values: pulumi.Map{"seedImage": pulumi.String(config.Require(ctx, "image"))},
		Patches: helmchain.PatchArray{helmchain.PatchArgs{
			Target: helmchain.PatchTargetArgs{Kind: pulumi.String("Deployment")},
			Patch:  pulumi.Map{"spec": pulumi.Map{"replicas": pulumi.Int(2)}},
		}},
		Exports: helmchain.ExportMap{
			"token": helmchain.ExportArgs{Kind: pulumi.String("Secret"), Name: pulumi.String("app"), JsonPath: pulumi.String(".data.token")},
			"image": helmchain.ExportArgs{
				Kind: pulumi.String("Job"), Name: pulumi.String("seed"), JsonPath: pulumi.String(".spec.template.spec.containers[0].image"),
			},
		},
		Recreate: helmchain.RecreateRuleArray{helmchain.RecreateRuleArgs{Kind: pulumi.String("Job")}},
		RunTests: pulumi.Bool(true),
	}, nested(ctx, "apps", opts...)))
}

func program(ctx *pulumi.Context) error {
	cluster := must(kubernetes.NewProvider(ctx, "cluster", &kubernetes.ProviderArgs{Kubeconfig: pulumi.String(config.Require(ctx, "kubeconfig"))}))
	both := pulumi.Providers(cluster, must(helmchain.NewProvider(ctx, "other", nil)))

	apis := layer(ctx, "apis", pulumi.Providers(cluster))
	crds := must(helmchain.NewChart(ctx, "crds", &helmchain.ChartArgs{Chart: pulumi.String(config.Require(ctx, "crds"))},
		nested(ctx, "base", pulumi.Parent(apis))))

	if !config.RequireBool(ctx, "linked") {
		// The CRDs have had their turn by then, but that is no dependency.
		ctx.Export("late", crds.Name.ApplyT(func(string) bool { return declareApp(ctx, both) != nil }))
		return nil
	}
	// Pulumi's Go SDK may look for a component's children before they have joined it.
	app := declareApp(ctx, both, pulumi.DependsOn([]pulumi.Resource{apis, crds}))
	data := pulumi.Map{
		"token":     app.Exported.MapIndex(pulumi.String("token")),
		"image":     app.Exported.MapIndex(pulumi.String("image")),
		"snake_key": pulumi.String("{{ $labels.pod }}"),
	}
	_, err := helmchain.NewManifests(ctx, "extras", &helmchain.ManifestsArgs{
		Objects: pulumi.MapArray{pulumi.Map{
			"apiVersion": pulumi.String("v1"), "kind": pulumi.String("ConfigMap"), "metadata": pulumi.Map{"name": app.Name}, "data": data,
		}},
		Files:     pulumi.AssetOrArchiveArray{pulumi.NewFileAsset("file.yaml")},
		Kustomize: pulumi.String("overlay"),
		Namespace: app.Namespace,
	}, pulumi.Provider(cluster))
	return err
}

func main() { pulumi.Run(program) }

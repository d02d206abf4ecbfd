// Two typed charts around a plain one, and a typed chart under each way of choosing a provider.
package main

import (
	"helmchain-web-shop/webshop"
	"helmchain-widgets/widgets"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/helmchain/pulumi-helmchain/sdk/go/helmchain"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	settings := config.New(ctx, "")
	explicit, err := helmchain.NewProvider(ctx, "explicit", &helmchain.ProviderArgs{
		Namespace: pulumi.String(settings.Require("explicit")), Recheck: pulumi.Bool(true),
	})
	if err != nil {
		return err
	}
	cluster, err := kubernetes.NewProvider(ctx, "cluster", &kubernetes.ProviderArgs{Namespace: pulumi.String(settings.Require("kubernetes"))})
	if err != nil {
		return err
	}

	crds, err := widgets.NewWidgets(ctx, "widgets", nil)
	if err != nil {
		return err
	}
	between, err := helmchain.NewChart(ctx, "between", &helmchain.ChartArgs{Chart: pulumi.String("./between")}, pulumi.DependsOn([]pulumi.Resource{crds}))
	if err != nil {
		return err
	}
	shop, err := webshop.NewWebShop(ctx, "shop", &webshop.WebShopArgs{
		Values: webshop.ValuesArgs{
			ReplicaCount:    pulumi.Int(2),
			Image:           webshop.Values_ImageArgs{Repository: pulumi.String("example.invalid/typed"), Tag: pulumi.String("overridden")},
			LogLevel:        pulumi.String("debug"),
			Max_connections: pulumi.Float64(20),
			TLSMode:         pulumi.String("strict"),
			TracingEnabled:  pulumi.Bool(true),
			Key2fa:          pulumi.Bool(true),
			Cache:           webshop.Values_CacheArgs{TimeToLive: pulumi.String("5m")},
			PodAnnotations:  pulumi.Map{"snake_key": pulumi.String("a"), "example.com/camelKey": pulumi.String("b")},
			Greeting:        pulumi.String("hello {{ .Values.the_visitor }}"),
			BuildId:         explicit.ID().ToStringOutput(),
			Password:        settings.RequireSecret("password"),
			Region:          pulumi.String("north"),
		},
		ExtraValues: pulumi.Map{"image": pulumi.Map{"tag": pulumi.String("extra")}, "the_visitor": pulumi.String("you")},
	}, pulumi.DependsOn([]pulumi.Resource{between}))
	if err != nil {
		return err
	}
	ctx.Export("revision", shop.Status.Revision())

	var parent pulumi.ResourceState
	if err := ctx.RegisterComponentResource("test:index:Team", "team", &parent, pulumi.Providers(explicit)); err != nil {
		return err
	}
	args := &webshop.WebShopArgs{Values: webshop.ValuesArgs{LogLevel: pulumi.String("warn")}}
	for name, option := range map[string]pulumi.ResourceOption{
		"by-provider":   pulumi.Provider(explicit),
		"by-providers":  pulumi.Providers(explicit),
		"by-parent":     pulumi.Parent(&parent),
		"by-kubernetes": pulumi.Provider(cluster),
	} {
		if _, err := webshop.NewWebShop(ctx, name, args, option); err != nil {
			return err
		}
	}
	return nil
}

// A CRD chart, a Secret and the operator that needs both.
package main

import (
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/helmchain/pulumi-helmchain/sdk/go/helmchain"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		crds, err := helmchain.NewChart(ctx, "backup-crds", &helmchain.ChartArgs{
			Chart: pulumi.String("../demo/charts/backup-crds"),
		})
		if err != nil {
			return err
		}

		storage, err := corev1.NewSecret(ctx, "storage", &corev1.SecretArgs{
			StringData: pulumi.StringMap{"ACCESS_KEY": config.RequireSecret(ctx, "accessKey")},
		})
		if err != nil {
			return err
		}

		operator, err := helmchain.NewChart(ctx, "backup-operator",
			&helmchain.ChartArgs{
				Chart: pulumi.String("../demo/charts/backup-operator"),
				Values: pulumi.Map{
					"schedule": pulumi.String("0 3 * * *"),
					"storage":  pulumi.Map{"secretName": storage.Metadata.Name()},
				},
			},
			// This lets the preview see the CRD before it exists.
			pulumi.DependsOn([]pulumi.Resource{crds}),
		)
		if err != nil {
			return err
		}

		ctx.Export("revision", operator.Status.Revision())
		return nil
	})
}

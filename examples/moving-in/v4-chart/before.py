"""The shop as v4 Charts of pulumi-kubernetes, which make no Helm release."""

import pulumi
from pulumi_kubernetes.core.v1 import Namespace
from pulumi_kubernetes.helm.v4 import Chart

backups = Namespace("backups", metadata={"name": "backups"})
shop = Namespace("shop", metadata={"name": "shop"})
opts = pulumi.ResourceOptions()

crds = Chart(
    "backup-crds",
    chart="../../demo/charts/backup-crds",
    namespace=backups.metadata.name,
    opts=opts,
)

# The chart looks for its CRD, so on a new cluster only `pulumi up --skip-preview` works.
Chart(
    "backup-operator",
    chart="../../demo/charts/backup-operator",
    namespace=backups.metadata.name,
    values={"schedule": "0 3 * * *"},
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[crds])),
)


def keep_password(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult:
    """Without this, every update would generate another."""
    return pulumi.ResourceTransformResult(
        args.props, args.opts.merge(pulumi.ResourceOptions(ignore_changes=["data"]))
    )


db = Chart(
    "db",
    chart="../../demo/charts/db",
    namespace=shop.metadata.name,
    opts=opts.merge(pulumi.ResourceOptions(transforms=[keep_password])),
)

Chart(
    "web",
    name="storefront",
    resource_prefix="shop",
    chart="../../demo/charts/web",
    namespace=shop.metadata.name,
    values={"image": "nginx:1.28"},
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[db])),
)

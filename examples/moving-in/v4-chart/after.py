"""The same objects as Helm releases. Once they have moved, take_ownership and disable_hooks go."""

import pulumi
from pulumi_helmchain import Chart
from pulumi_kubernetes.core.v1 import Namespace

backups = Namespace("backups", metadata={"name": "backups"})
shop = Namespace("shop", metadata={"name": "shop"})

crds = Chart(
    "backup-crds",
    chart="../../demo/charts/backup-crds",
    namespace=backups.metadata.name,
    take_ownership=True,
    disable_hooks=True,
)

Chart(
    "backup-operator",
    chart="../../demo/charts/backup-operator",
    namespace=backups.metadata.name,
    values={"schedule": "0 3 * * *"},
    take_ownership=True,
    disable_hooks=True,
    opts=pulumi.ResourceOptions(depends_on=[crds]),
)

db = Chart(
    "db",
    chart="../../demo/charts/db",
    namespace=shop.metadata.name,
    take_ownership=True,
    disable_hooks=True,
)

Chart(
    "web",
    name="storefront",
    chart="../../demo/charts/web",
    namespace=shop.metadata.name,
    values={"image": "nginx:1.28"},
    take_ownership=True,
    disable_hooks=True,
    opts=pulumi.ResourceOptions(depends_on=[db]),
)

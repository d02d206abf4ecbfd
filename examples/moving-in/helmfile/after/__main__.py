"""The helmfile's releases, with a stack for each environment. Once all have moved, take_ownership goes."""

import pulumi
from pulumi_helmchain import Chart

config = pulumi.Config()
namespace = f"shop-{pulumi.get_stack()}"

if config.require_bool("backups"):
    crds = Chart(
        "backup-crds",
        chart="../../../demo/charts/backup-crds",
        namespace="backups",
        create_namespace=True,
        take_ownership=True,
    )
    Chart(
        "backup-operator",
        chart="../../../demo/charts/backup-operator",
        namespace="backups",
        values={"schedule": "0 3 * * *"},
        take_ownership=True,
        opts=pulumi.ResourceOptions(depends_on=[crds]),
    )

db = Chart(
    "db",
    chart="../../../demo/charts/db",
    namespace=namespace,
    create_namespace=True,
    take_ownership=True,
)

Chart(
    "web",
    chart="../../../demo/charts/web",
    namespace=namespace,
    values={"image": f"nginx:{config.require('webTag')}"},
    timeout=600,
    take_ownership=True,
    opts=pulumi.ResourceOptions(depends_on=[db]),
)

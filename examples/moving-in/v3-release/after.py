"""The same releases as Charts. Once they have moved, take_ownership goes."""

import pulumi
import pulumi_kubernetes as kubernetes
from pulumi_helmchain import Chart

config = pulumi.Config()
cluster = kubernetes.Provider("cluster", context=config.get("context"), namespace="shop")
opts = pulumi.ResourceOptions(provider=cluster)

crds = Chart(
    "backup-crds",
    chart="../../demo/charts/backup-crds",
    namespace="backups",
    create_namespace=True,
    take_ownership=True,
    opts=opts,
)

Chart(
    "backup-operator",
    chart="../../demo/charts/backup-operator",
    namespace="backups",
    values={"schedule": "0 3 * * *"},
    take_ownership=True,
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[crds])),
)

db = Chart(
    "db",
    chart="../../demo/charts/db",
    create_namespace=True,
    take_ownership=True,
    opts=opts,
)

Chart(
    "web",
    # Each stack has its own suffix, which `helm list` shows.
    name=config.require("webRelease"),
    chart="../../demo/charts/web",
    values={"image": "nginx:1.28"},
    take_ownership=True,
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[db])),
)

"""The shop as v3 Releases of pulumi-kubernetes."""

import pulumi
import pulumi_kubernetes as kubernetes
from pulumi_kubernetes.helm.v3 import Release

config = pulumi.Config()
cluster = kubernetes.Provider("cluster", context=config.get("context"), namespace="shop")
opts = pulumi.ResourceOptions(provider=cluster)

crds = Release(
    "backup-crds",
    name="backup-crds",
    chart="../../demo/charts/backup-crds",
    namespace="backups",
    create_namespace=True,
    opts=opts,
)

Release(
    "backup-operator",
    name="backup-operator",
    chart="../../demo/charts/backup-operator",
    namespace="backups",
    values={"schedule": "0 3 * * *"},
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[crds])),
)

db = Release(
    "db",
    name="db",
    chart="../../demo/charts/db",
    create_namespace=True,
    opts=opts,
)

# With no name, its release gets a random suffix.
Release(
    "web",
    chart="../../demo/charts/web",
    values={"image": "nginx:1.28"},
    opts=opts.merge(pulumi.ResourceOptions(depends_on=[db])),
)

"""A backup operator and a shop that uses it. Each stack has its own cluster, values and secrets."""

import pulumi
import pulumi_helmchain as helmchain


class Backups(pulumi.ComponentResource):
    """The Backup API and its operator."""

    def __init__(self, name: str, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("platform:index:Backups", name, None, opts)
        crds = helmchain.Chart(
            f"{name}-crds",
            chart="../demo/charts/backup-crds",
            namespace=name,
            create_namespace=True,
            opts=pulumi.ResourceOptions(parent=self),
        )
        helmchain.Chart(
            f"{name}-operator",
            chart="../demo/charts/backup-operator",
            namespace=name,
            opts=pulumi.ResourceOptions(parent=self, depends_on=[crds]),
        )
        self.register_outputs({})


config = pulumi.Config()

backups = Backups("backups")

shop = helmchain.Chart(
    "shop",
    chart="./charts/shop",
    namespace="shop",
    create_namespace=True,
    atomic=True,
    value_yaml_files=[pulumi.FileAsset(f"values/{pulumi.get_stack()}.yaml")],
    values={
        "backup": {"schedule": config.require("backupSchedule")},
        "database": {"password": config.require_secret("databasePassword")},
    },
    # A component stands for the charts inside it.
    opts=pulumi.ResourceOptions(depends_on=[backups]),
)

pulumi.export("shopRevision", shop.status.revision)

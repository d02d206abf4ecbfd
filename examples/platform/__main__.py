"""A backup operator and a shop that uses it. Each stack has its own cluster, values and secrets."""

import pulumi
import pulumi_helmchain as helmchain


class Backups(pulumi.ComponentResource):
    """The Backup API, its operator, and a Backup that no chart has."""

    def __init__(self, name: str, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("platform:index:Backups", name, None, opts)
        crds = helmchain.Chart(
            f"{name}-crds",
            chart="../demo/charts/backup-crds",
            namespace=name,
            create_namespace=True,
            opts=pulumi.ResourceOptions(parent=self),
        )
        operator = helmchain.Chart(
            f"{name}-operator",
            chart="../demo/charts/backup-operator",
            namespace=name,
            # The chart has no value for a memory limit.
            patches=[{"target": {"kind": "Deployment"}, "patch": pulumi.FileAsset("patches/memory.yaml")}],
            opts=pulumi.ResourceOptions(parent=self, depends_on=[crds]),
        )
        helmchain.Manifests(
            f"{name}-archive",
            namespace=name,
            objects=[
                {
                    "apiVersion": "demo.example.com/v1",
                    "kind": "Backup",
                    "metadata": {"name": "archive"},
                    "spec": {"schedule": "@monthly"},
                }
            ],
            opts=pulumi.ResourceOptions(parent=self, depends_on=[operator]),
        )
        self.register_outputs({})


class Shop(pulumi.ComponentResource):
    """The shop, with its address inside the cluster."""

    def __init__(
        self,
        name: str,
        schedule: str,
        password: pulumi.Input[str],
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        super().__init__("platform:index:Shop", name, None, opts)
        chart = helmchain.Chart(
            name,
            chart="./charts/shop",
            namespace=name,
            create_namespace=True,
            atomic=True,
            value_yaml_files=[pulumi.FileAsset(f"values/{pulumi.get_stack()}.yaml")],
            values={"backup": {"schedule": schedule}, "database": {"password": password}},
            exports={"address": {"kind": "Service", "name": name, "json_path": ".spec.clusterIP"}},
            opts=pulumi.ResourceOptions(parent=self),
        )
        self.address = chart.exported["address"]
        self.register_outputs({"address": self.address})


config = pulumi.Config()

backups = Backups("backups")

shop = Shop(
    "shop",
    schedule=config.require("backupSchedule"),
    password=config.require_secret("databasePassword"),
    # The chart in one component comes after the charts in the other, and is previewed with their CRDs.
    opts=pulumi.ResourceOptions(depends_on=[backups]),
)

pulumi.export("shopAddress", shop.address)

"""A Chart, then a pulumi-kubernetes resource, then a Chart inside a component."""

import pulumi
import pulumi_helmchain as helmchain
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs


class Operator(pulumi.ComponentResource):
    def __init__(self, name: str, after: list[pulumi.Resource], opts: pulumi.ResourceOptions) -> None:
        super().__init__("test:index:Operator", name, None, opts)
        self.chart = helmchain.Chart(
            name,
            chart="../demo/charts/backup-operator",
            repository_opts={"username": "robot", "password": "given-as-plain-text"},
            values={
                "schedule": pulumi.Output.from_input("@monthly"),
                "snake_key": [{"inner_key": pulumi.Output.secret("deep-in-a-list")}],
            },
            readiness=[{"kind": "Backup", "check": helmchain.ReadinessCheck.KSTATUS}],
            opts=pulumi.ResourceOptions(parent=self, depends_on=after),
        )
        self.register_outputs({})


provider = helmchain.Provider("explicit", driver=helmchain.Driver.CONFIGMAP, qps=100)

crds = helmchain.Chart(
    "crds",
    chart="../demo/charts/backup-crds",
    crd_policy=helmchain.CrdPolicyArgs(delete=helmchain.CrdDelete.UNUSED),
    opts=pulumi.ResourceOptions(provider=provider),
)

between = CustomResource(
    "between",
    api_version="demo.example.com/v1",
    kind="Backup",
    metadata=ObjectMetaArgs(name="between"),
    spec={"schedule": "@yearly"},
    opts=pulumi.ResourceOptions(depends_on=[crds]),
)

operator = Operator("operator", [crds, between], pulumi.ResourceOptions(providers=[provider]))

pulumi.export("kinds", crds.provides.apply(lambda provides: [crd.kind for crd in provides.crds]))
pulumi.export("deployments", operator.chart.resource_names["Deployment.apps/apps/v1"])

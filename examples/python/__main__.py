"""A CRD chart, a Secret and the operator that needs both."""

import pulumi
import pulumi_helmchain as helmchain
from pulumi_kubernetes.core.v1 import Secret

crds = helmchain.Chart("backup-crds", chart="../demo/charts/backup-crds")

storage = Secret(
    "storage",
    string_data={"ACCESS_KEY": pulumi.Config().require_secret("accessKey")},
)

operator = helmchain.Chart(
    "backup-operator",
    chart="../demo/charts/backup-operator",
    values={"schedule": "0 3 * * *", "storage": {"secretName": storage.metadata.name}},
    # This lets the preview see the CRD before it exists.
    opts=pulumi.ResourceOptions(depends_on=[crds]),
)

pulumi.export("revision", operator.status.revision)

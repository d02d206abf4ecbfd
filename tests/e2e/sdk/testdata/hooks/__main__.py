"""A Chart whose resource hooks each print the revision that Helm sees."""

import json
import os
import subprocess

import pulumi
import pulumi_helmchain as helmchain


def watching(event: str) -> list[pulumi.ResourceHook]:
    def watch(_: pulumi.ResourceHookArgs) -> None:
        listed = subprocess.check_output([os.environ["HELM"], "list", "--filter", "watched", "--output", "json"])
        print(f"{event} sees {[int(release['revision']) for release in json.loads(listed)]}")

    return [pulumi.ResourceHook(event, watch)]


hooks = pulumi.ResourceHookBinding(
    before_create=watching("beforeCreate"),
    after_create=watching("afterCreate"),
    before_update=watching("beforeUpdate"),
    after_update=watching("afterUpdate"),
    before_delete=watching("beforeDelete"),
    after_delete=watching("afterDelete"),
)
helmchain.Chart("watched", chart="./chart", values={"a": os.environ["VALUE"]}, opts=pulumi.ResourceOptions(hooks=hooks))

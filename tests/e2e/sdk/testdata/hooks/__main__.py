"""A Chart whose resource hooks each print the revision that Helm sees."""

import json
import os
import subprocess

import pulumi
import pulumi_helmchain as helmchain


def watching(event: str) -> pulumi.ResourceHook:
    def watch(args: pulumi.ResourceHookArgs) -> None:
        command = [os.environ["HELM"], "list", "--filter", "watched", "--output", "json"]
        if event == "afterCreate":
            assert "ConfigMap/v1" in (args.new_outputs or {})["resourceNames"]
        listed = subprocess.check_output(command)
        print(f"{event} sees {[int(release['revision']) for release in json.loads(listed)]}")

    return pulumi.ResourceHook(event, watch)


hooks = pulumi.ResourceHookBinding(
    before_create=[watching("beforeCreate")],
    after_create=[watching("afterCreate")],
    before_update=[watching("beforeUpdate")],
    after_update=[watching("afterUpdate")],
    before_delete=[watching("beforeDelete")],
    after_delete=[watching("afterDelete")],
)
values = {"a": os.environ["VALUE"]}
helmchain.Chart("watched", chart="./chart", values=values, opts=pulumi.ResourceOptions(hooks=hooks))

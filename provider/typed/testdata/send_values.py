"""Imports generated SDKs, gives each class its sample values, and writes down what the engine receives."""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

import pulumi


class Recorder(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str | None, dict[str, Any]]:
        Path(args.name, "sent.json").write_text(json.dumps(args.inputs["values"]))
        return None, {}

    def call(self, args: pulumi.runtime.MockCallArgs) -> tuple[dict[str, Any], list[tuple[str, str]] | None]:
        raise NotImplementedError(args.token)


def send(folder: str) -> pulumi.Output[str]:
    sample = json.loads(Path(folder, "sample.json").read_text())
    # An earlier folder may have held another version of the same chart.
    for name in [name for name in sys.modules if name.partition(".")[0] == sample["package"]]:
        del sys.modules[name]
    sys.path.insert(0, folder)
    chart: pulumi.Resource = getattr(importlib.import_module(sample["package"]), sample["class"])(
        folder, values=sample["values"]
    )
    return chart.urn


pulumi.runtime.set_mocks(Recorder())
for argument in sys.argv[1:]:
    pulumi.runtime.test(send)(argument)  # type: ignore[no-untyped-call]

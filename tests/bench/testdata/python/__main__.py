"""Declares the resource that resource.json describes."""

import importlib
import json
import re
from pathlib import Path
from typing import Any

import pulumi
import pulumi_helmchain as helmchain


def snake_case(fields: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("[A-Z]", r"_\g<0>", key).lower(): value for key, value in fields.items()}


resource = json.loads(Path("resource.json").read_text())
inputs = snake_case(resource["inputs"])
if "files" in inputs:
    inputs["files"] = [pulumi.FileAsset(path) for path in inputs["files"]]
if "exports" in inputs:
    inputs["exports"] = {name: snake_case(export) for name, export in inputs["exports"].items()}

if resource["class"] == "Chart":
    helmchain.Chart("app", **inputs)
elif resource["class"] == "Manifests":
    helmchain.Manifests("app", **inputs)
else:
    # Only the feature that times this package generates it.
    importlib.import_module("helmchain_typed").Typed("app", **inputs)

// Declares the resource that resource.json describes.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import * as helmchain from "@helmchain/pulumi";
import * as pulumi from "@pulumi/pulumi";

type Resource =
  | { class: "Chart"; inputs: helmchain.ChartArgs }
  | { class: "Manifests"; inputs: Omit<helmchain.ManifestsArgs, "files"> & { files?: string[] } }
  | { class: "Typed"; inputs: pulumi.Inputs };

interface TypedPackage {
  Typed: new (name: string, inputs: pulumi.Inputs) => pulumi.Resource;
}

const resource = JSON.parse(readFileSync("resource.json", "utf8")) as Resource;
if (resource.class === "Chart") {
  new helmchain.Chart("app", resource.inputs);
} else if (resource.class === "Manifests") {
  const files = resource.inputs.files?.map((path) => new pulumi.asset.FileAsset(path));
  new helmchain.Manifests("app", { ...resource.inputs, files });
} else {
  // Only the feature that times this package generates it.
  const { Typed } = createRequire(__filename)("@helmchain/typed") as TypedPackage;
  new Typed("app", resource.inputs);
}

// Two charts, each two components deep, and a Manifests. The other team programs are the same.

import * as helmchain from "@helmchain/pulumi";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

class Layer extends pulumi.ComponentResource {
  constructor(name: string, opts: pulumi.ComponentResourceOptions) {
    super("test:index:Layer", name, {}, opts);
  }
}

function nested(name: string, opts: pulumi.ComponentResourceOptions): pulumi.ComponentResourceOptions {
  return { parent: new Layer(`${name}-inner`, { parent: new Layer(name, opts) }) };
}

const cluster = new Provider("cluster", { kubeconfig: config.require("kubeconfig") });
const other = new helmchain.Provider("other");

const apis = new Layer("apis", { providers: [cluster] });
const crds = new helmchain.Chart("crds", { chart: config.require("crds") }, nested("base", { parent: apis }));

function declareApp(dependsOn: pulumi.Resource[]): helmchain.Chart {
  return new helmchain.Chart(
    "app",
    {
      chart: config.require("app"),
      values: { seedImage: config.require("image") },
      patches: [{ target: { kind: "Deployment" }, patch: { spec: { replicas: 2 } } }],
      exports: {
        token: { kind: "Secret", name: "app", jsonPath: ".data.token" },
        image: { kind: "Job", name: "seed", jsonPath: ".spec.template.spec.containers[0].image" },
      },
      recreate: [{ kind: "Job" }],
      runTests: true,
    },
    nested("apps", { providers: [cluster, other], dependsOn }),
  );
}

if (config.requireBoolean("linked")) {
  const app = declareApp([apis]);
  const data = { token: app.exported["token"], image: app.exported["image"], snake_key: "{{ $labels.pod }}" };
  new helmchain.Manifests(
    "extras",
    {
      objects: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: app.name }, data }],
      files: [new pulumi.asset.FileAsset("file.yaml")],
      kustomize: "overlay",
      namespace: app.namespace,
    },
    { provider: cluster },
  );
} else {
  // The CRDs have had their turn by then, but that is no dependency.
  crds.name.apply(() => Boolean(declareApp([])));
}

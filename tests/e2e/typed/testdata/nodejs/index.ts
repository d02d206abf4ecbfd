// Two typed charts around a plain one, and a typed chart under each way of choosing a provider.

import * as helmchain from "@helmchain/pulumi";
import { WebShop } from "@helmchain/web-shop";
import { Widgets } from "@helmchain/widgets";
import { Provider as KubernetesProvider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const explicit = new helmchain.Provider("explicit", { namespace: config.require("explicit"), recheck: true });
const cluster = new KubernetesProvider("cluster", { namespace: config.require("kubernetes") });

const widgets = new Widgets("widgets");
const between = new helmchain.Chart("between", { chart: "./between" }, { dependsOn: [widgets] });
const shop = new WebShop(
  "shop",
  {
    values: {
      replicaCount: 2,
      image: { repository: "example.invalid/typed", tag: "overridden" },
      "log-level": "debug",
      max_connections: 20,
      TLSMode: "strict",
      tracingEnabled: true,
      key2fa: true,
      cache: { "time-to-live": "5m" },
      podAnnotations: { snake_key: "a", "example.com/camelKey": "b" },
      greeting: "hello {{ .Values.the_visitor }}",
      buildId: explicit.id,
      password: config.requireSecret("password"),
      region: "north",
    },
    extraValues: { image: { tag: "extra" }, the_visitor: "you" },
  },
  { dependsOn: [between] },
);
export const revision: pulumi.Output<number> = shop.status.revision;

const values = { "log-level": "warn" };
const parent = new pulumi.ComponentResource("test:index:Team", "team", {}, { providers: [explicit] });
new WebShop("by-provider", { values }, { provider: explicit });
new WebShop("by-providers", { values }, { providers: [explicit] });
new WebShop("by-parent", { values }, { parent });
new WebShop("by-kubernetes", { values }, { provider: cluster });

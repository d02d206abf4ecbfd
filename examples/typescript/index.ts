// A CRD chart, a Secret and the operator that needs both.

import * as helmchain from "@helmchain/pulumi";
import { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";

const crds = new helmchain.Chart("backup-crds", { chart: "../demo/charts/backup-crds" });

const storage = new Secret("storage", {
  stringData: { ACCESS_KEY: new pulumi.Config().requireSecret("accessKey") },
});

const operator = new helmchain.Chart(
  "backup-operator",
  {
    chart: "../demo/charts/backup-operator",
    values: { schedule: "0 3 * * *", storage: { secretName: storage.metadata.name } },
  },
  // This lets the preview see the CRD before it exists.
  { dependsOn: [crds] },
);

export const revision: pulumi.Output<number> = operator.status.revision;

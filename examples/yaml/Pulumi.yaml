name: backups-yaml
description: A CRD chart, a Secret and the operator that needs both
runtime: yaml

config:
  accessKey:
    type: string
    secret: true

resources:
  backup-crds:
    type: helmchain:index:Chart
    properties:
      chart: ../demo/charts/backup-crds

  storage:
    type: kubernetes:core/v1:Secret
    properties:
      stringData:
        ACCESS_KEY: ${accessKey}

  backup-operator:
    type: helmchain:index:Chart
    properties:
      chart: ../demo/charts/backup-operator
      values:
        schedule: "0 3 * * *"
        storage:
          secretName: ${storage.metadata.name}
    options:
      # This lets the preview see the CRD before it exists.
      dependsOn: ["${backup-crds}"]

outputs:
  revision: ${backup-operator.status.revision}

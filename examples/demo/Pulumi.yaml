name: demo
runtime: yaml
description: An operator's chart that needs the CRDs of another chart

resources:
  backup-crds:
    type: helmchain:index:Chart
    properties:
      chart: ./charts/backup-crds
      namespace: backups
      createNamespace: true

  backup-operator:
    type: helmchain:index:Chart
    properties:
      chart: ./charts/backup-operator
      namespace: backups
      values:
        schedule: "0 3 * * *"
    options:
      dependsOn: ["${backup-crds}"]

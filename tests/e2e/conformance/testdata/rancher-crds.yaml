apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: globalroles.management.cattle.io
spec:
  group: management.cattle.io
  scope: Cluster
  names: {kind: GlobalRole, plural: globalroles}
  versions:
    - name: v3
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: apiservices.management.cattle.io
spec:
  group: management.cattle.io
  scope: Cluster
  names: {kind: APIService, plural: apiservices}
  versions:
    - name: v3
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}

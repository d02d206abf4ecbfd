# Helm's records are Secrets, and RBAC can't tell them from others. So this lets whoever can push a branch read every Secret
# of one namespace. Apply it with `--namespace` to each that has a release. Where you don't, a preview takes the old side
# from the state, and lists the Secrets and the release's owner as not checked.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: helmchain-preview}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: helmchain-preview}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: helmchain-preview}
subjects: [{kind: ServiceAccount, name: helmchain-preview, namespace: kube-system}]

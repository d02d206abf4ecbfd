# The account of .github/workflows/preview.yml. It can write nothing. Apply this to each cluster.
apiVersion: v1
kind: ServiceAccount
metadata: {name: helmchain-preview, namespace: kube-system}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: helmchain-preview}
rules:
  # RBAC can't say "all but Secrets".
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - coordination.k8s.io
      - discovery.k8s.io
      - flowcontrol.apiserver.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
      # The groups of your charts' custom resources.
      - demo.example.com
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: helmchain-preview}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: helmchain-preview}
subjects: [{kind: ServiceAccount, name: helmchain-preview, namespace: kube-system}]

# One valid object of each built-in kind that a chart may hold, with enough optional parts to reach the rules of the rest.
- {apiVersion: v1, kind: ConfigMap, data: {a: b}}
- {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}}]}}
- {apiVersion: v1, kind: Namespace}
- {apiVersion: v1, kind: PersistentVolume, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: a, volumeHandle: a}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: &claim {storageClassName: a, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {apiVersion: v1, kind: Pod, spec: &pod {containers: [{name: c, image: i}]}}
- {apiVersion: v1, kind: PodTemplate, template: &template {metadata: {labels: {app: a}}, spec: *pod}}
- {apiVersion: v1, kind: ReplicationController, spec: {replicas: 0, selector: {app: a}, template: *template}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {count/widgets.example.com: 1000}}}
- {apiVersion: v1, kind: Secret, data: {a: aGk=}}
- {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
- {apiVersion: v1, kind: Service, spec: {clusterIP: None, selector: {app: a}}}
- {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}
- {apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: a.example.com}}
- {apiVersion: v1, kind: ServiceAccount}
- {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: &selector {matchLabels: {app: a}}, template: *template}}
- apiVersion: apps/v1
  kind: Deployment
  spec:
    replicas: 0
    selector: *selector
    template:
      metadata: {labels: {app: a}}
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [a]}]}]}
        initContainers: [{name: d, image: i}]
        containers:
          - {name: c, image: i, env: [{name: A}], ports: [{containerPort: 80}], volumeMounts: [{name: v, mountPath: /v}]}
        volumes: [{name: v}]
- {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 0, selector: *selector, template: *template}}
- apiVersion: apps/v1
  kind: StatefulSet
  spec: {replicas: 0, serviceName: a, selector: *selector, template: *template, volumeClaimTemplates: [{metadata: {name: a}, spec: *claim}]}
- {apiVersion: batch/v1, kind: Job, spec: &job {parallelism: 0, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}
- {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@yearly", jobTemplate: {spec: *job}}}
- {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: {maxReplicas: 3, scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: b}}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: {maxReplicas: 3, scaleTargetRef: *target, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: *selector}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  spec: {rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/a}}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, ingress: [{ports: [{port: 80}], from: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}
- {apiVersion: coordination.k8s.io/v1, kind: Lease}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: &rules [{apiGroups: [""], resources: [pods], verbs: [get]}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: *rules}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: &role {kind: ClusterRole, name: a}, subjects: [{kind: ServiceAccount, name: a}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: *role, subjects: [{kind: Group, name: a}]}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
- {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: a, parameters: {a: b}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
- {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, spec: {priorityLevelConfiguration: {name: a}}}
- {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  webhooks: &webhooks
    - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: a}}}
- {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: *webhooks}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec:
    matchConstraints: &match {resourceRules: [{apiGroups: [a], apiVersions: [v1], resources: [a], operations: [CREATE]}]}
    validations: [{expression: "true"}]
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: a, validationActions: [Deny]}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingAdmissionPolicy
  spec: {matchConstraints: *match, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/a', value: 1}]"}}]}
- {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, spec: {policyName: a}}
- {apiVersion: resource.k8s.io/v1, kind: DeviceClass, spec: {}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: *devices}}
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.example.net}
  spec: {group: example.net, version: v1, groupPriorityMinimum: 1, versionPriority: 1}

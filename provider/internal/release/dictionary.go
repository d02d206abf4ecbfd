package release

// dictionary is what the compression of a state starts from. Most states are too short to repeat these texts themselves.
// Format 2 can't be read without these very bytes, so other ones need a new format.
const dictionary = `` +
	`".helmignore":"README.md":"Chart.lock":"LICENSE":"values.schema.json":"templates/NOTES.txt":"templates/_helpers.tpl":"templates/configmap.yaml":"` +
	`templates/deployment.yaml":"templates/statefulset.yaml":"templates/ingress.yaml":"templates/hpa.yaml":"templates/pdb.yaml":"templates/rbac.yaml":"` +
	`templates/clusterrolebinding.yaml":"templates/networkpolicy.yaml":"templates/secret.yaml":"templates/servicemonitor.yaml":"templates/serviceaccount.yaml":"` +

	`{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingWebhookConfiguration","MutatingWebhookConfiguration.admissionregistration.k8s.io ` +
	`"webhooks":[{"admissionReviewVersions":["v1"],"clientConfig":{"caBundle":"LeftOut/","service":{"name":"","path":"/validate","port":443}},` +
	`"failurePolicy":"Fail","matchPolicy":"Equivalent","namespaceSelector":{"matchExpressions":[{"key":"","operator":"NotIn","values":["` +
	`"apiVersions":["v1"],"operations":["CREATE","UPDATE","DELETE"],"sideEffects":"None","timeoutSeconds":10}]},"` +

	`ClusterRoleBinding.rbac.authorization.k8s.io ":{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRoleBinding",` +
	`"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"ClusterRole","name":""},"subjects":[{"kind":"ServiceAccount","name":"` +
	`"rules":[{"apiGroups":[""],"resources":["configmaps","endpoints","events","namespaces","nodes","persistentvolumeclaims","pods","secrets",` +
	`"serviceaccounts","services"],"verbs":["get","list","watch"]},{"apiGroups":["apps"],"resources":["daemonsets","deployments","replicasets","statefulsets"],` +
	`"verbs":["create","delete","get","list","patch","update","watch"]},{"apiGroups":["coordination.k8s.io"],"resources":["leases","customresourcedefinitions",` +
	`"ingresses","validatingwebhookconfigurations","/status","/finalizers"],"networking.k8s.io","PodDisruptionBudget.policy","Job.batch","StatefulSet.apps ` +

	`"affinity":{"podAntiAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"podAffinityTerm":{"labelSelector":"topologyKey":"kubernetes.io/hostname"},` +
	`"automountServiceAccountToken":true,"containers":[{"args":["LeftOut/"],"command":["LeftOut/"],"env":[{"name":"POD_NAMESPACE",` +
	`"valueFrom":{"fieldRef":{"fieldPath":"metadata.namespace"}}},{"secretKeyRef":{"key":"configMapKeyRef","optional":true}}},{"name":"","value":"LeftOut/"}],` +
	`"image":"docker.io/","imagePullPolicy":"IfNotPresent","livenessProbe":{"failureThreshold":3,"httpGet":{"path":"/healthz","port":"http","scheme":"HTTP"},` +
	`"initialDelaySeconds":10,"periodSeconds":10,"successThreshold":1,"timeoutSeconds":1},"ports":[{"containerPort":8080,"name":"metrics","protocol":"TCP"}],` +
	`"readinessProbe":{"resources":{"limits":{"cpu":"100m","memory":"128Mi"},"requests":{"securityContext":{"allowPrivilegeEscalation":false,` +
	`"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true,"runAsGroup":1000,"runAsNonRoot":true,"runAsUser":1000,` +
	`"seccompProfile":{"type":"RuntimeDefault"}},"volumeMounts":[{"mountPath":"/tmp","readOnly":true}]}],"nodeSelector":{"kubernetes.io/os":"linux"},` +
	`"serviceAccountName":"","terminationGracePeriodSeconds":30,"volumes":[{"emptyDir":{},"name":"config"},{"secret":{"secretName":"` +
	`"strategy":{"type":"RollingUpdate"},"revisionHistoryLimit":10,"targetPort":"https"}],"type":"ClusterIP"}},"type":"Opaque"},"` +
	`"metadata":{"annotations":{"helm.sh/hook":"LeftOut/","helm.sh/hook-delete-policy":"helm.sh/resource-policy":"LeftOut/"},` +
	`"labels":{"app.kubernetes.io/component":"controller","app.kubernetes.io/instance":"","app.kubernetes.io/managed-by":"Helm",` +
	`"app.kubernetes.io/name":"","app.kubernetes.io/part-of":"","app.kubernetes.io/version":"","helm.sh/chart":"` +

	`{"instance":"","driver":"secret","cluster":{"server":"https://","uid":"","follows":""},"inputs":{"chartDigest":"sha256:","values":{}},` +
	`"operation":"install","status":{"name":"","namespace":"","revision":1,"status":"deployed","chart":"","version":"1.0.0","appVersion":""},"notes":"",` +
	`"resourceNames":{"ConfigMap/v1":[""],"CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1":[""],"Deployment.apps/apps/v1":[""],` +
	`"Secret/v1":[""],"Service/v1":[""],"ServiceAccount/v1":[""]},"crds":[{"name":"","group":"","kind":"","namespaced":true,"versions":["v1"],"digest":"",` +
	`"schemaDigest":""}],"apis":[],"loadBalancers":{},"lastApplied":"20Z","files":{"Chart.yaml":"","templates/service.yaml":"","values.yaml":""},"published":{"` +
	`"},"objects":{"ConfigMap "},"hooks":{"},"skeletons":{"ConfigMap ":{"apiVersion":"v1","data":{"":"LeftOut/"},"kind":"ConfigMap","metadata":{"name":""}},` +
	`"CustomResourceDefinition.apiextensions.k8s.io ":{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":""},` +
	`"spec":{"group":"","names":{"kind":"","listKind":"List","plural":"","shortNames":[""],"singular":""},"scope":"Namespaced","versions":"LeftOut/"}},` +
	`"Deployment.apps ":{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"","namespace":""},"spec":{"replicas":1,` +
	`"selector":{"matchLabels":{"app":""}},"template":{"metadata":{"annotations":{},"labels":{"app":""}},"spec":{"containers":[{"image":"","name":""}]}}}},` +
	`"Service ":{"apiVersion":"v1","kind":"Service","metadata":{"name":"","namespace":""},"spec":{"ports":[{"port":80}],"selector":{"app":""}}},` +
	`"precious":["CustomResourceDefinition ","PersistentVolumeClaim "],"generatedSecrets":[],"retained":false,"brief":true}`

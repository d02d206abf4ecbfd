package mistakes_test

import (
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

var account = named("runner", object("v1", "ServiceAccount"))

var referenceRows = []row{
	{name: "ServiceAccount", check: references, event: `serviceaccount "runer" not found`,
		chart: documents(account, deployment("", "serviceAccountName: <<runer|runner>>"))},
	{name: "ServiceAccount that comes after its hook", check: references, event: `serviceaccount "runner" not found`,
		chart: documents(account, hook("<<pre|post>>-install", job("", "serviceAccountName: runner")))},
	{name: "PriorityClass", check: references, event: "no PriorityClass with name",
		dependency: named("$NS-high", object("scheduling.k8s.io/v1", "PriorityClass", "value: 1000")),
		chart:      deployment("", "priorityClassName: $NS-<<highest|high>>")},
	{name: "RuntimeClass", check: references, event: `RuntimeClass "gvisor" not found`,
		chart: deployment("", "<<runtimeClassName: gvisor|>>")},
	{name: "claim", check: references, event: `persistentvolumeclaim "upload" not found`,
		live:  named("uploads", claim("1Gi", "")),
		chart: deployment("", "volumes: [{name: data, persistentVolumeClaim: {claimName: <<upload|uploads>>}}]")},
	{name: "ConfigMap", check: references, harm: "a kubelet can't start the pod",
		chart:  documents(named("settings", configMap("")), deployment("envFrom: [{configMapRef: {name: '{{ .Values.from }}'}}]", "")),
		values: "from: <<setings|settings>>"},
	{name: "StorageClass of a claim", check: references, event: `"gp2" not found`,
		chart: claim("1Gi", "storageClassName: <<gp2|"+cluster.DefaultStorageClass+">>")},
	{name: "StorageClass of a claim template", check: references, event: `"gp2" not found`,
		chart: statefulSet("", claimTemplate("1Gi", "storageClassName: <<gp2|"+cluster.DefaultStorageClass+">>"))},
	{name: "claim with an empty class", check: references, event: "unbound immediate PersistentVolumeClaims",
		chart: statefulSet("", claimTemplate("1Gi", "<<storageClassName: ''|>>"))},
	{name: "IngressClass", check: references, harm: "no controller serves the Ingress",
		dependency: named("$NS-edge", withSpec("networking.k8s.io/v1", "IngressClass", "controller: example.com/edge")),
		chart: withSpec("networking.k8s.io/v1", "Ingress",
			"ingressClassName: $NS-<<egde|edge>>, defaultBackend: {service: {name: web, port: {number: 80}}}")},
	{name: "namespace that is terminating", check: references, refusal: "being terminated", says: "$NS-pods is terminating",
		live:        withMetadata("finalizers: [example.com/hold]", named("$NS-pods", object("v1", "Namespace"))),
		terminating: "<<$NS-pods|>>",
		chart:       withMetadata("namespace: $NS-pods", configMap(""))},
	{name: "Secret beside a namesake that makes none", check: references, harm: "a kubelet can't start the pod",
		dependency: monitorCRD,
		chart: documents(widget(""), named("sample-admin", object("v1", "Secret")),
			deployment("envFrom: [{secretRef: {name: sample-<<admn|admin>>}}]", ""))},
}

// monitorCRD is like that of a ServiceMonitor, whose status only lists the objects that read it.
var monitorCRD = strings.Replace(widgetCRD(""), "status: {type: object, x-kubernetes-preserve-unknown-fields: true}",
	"status: {type: object, properties: {bindings: {type: array, items: {type: object, properties: {conditions: {type: array, items: {type: object}}}}}}}", 1)

const (
	verbsButCreate = "get, list, watch, update, patch, delete"
	allVerbs       = verbsButCreate + ", create"

	managesRBAC = "{apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [" + allVerbs + "]}"
	readsPods   = "{apiGroups: [''], resources: [pods], verbs: [get]}"
	escalation  = "attempting to grant RBAC permissions not currently held"
)

var rightsRows = []row{
	{name: "kind that may not be created", check: rights, refusal: `cannot create resource "ingresses"`,
		deployer: "{apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [" + verbsButCreate + "<<|, create>>]}",
		chart:    ingress("shop.example.com", "path: /, pathType: Prefix")},
	{name: "hook that may not be created", check: rights, refusal: `cannot create resource "jobs"`,
		deployer: "{apiGroups: [batch], resources: [jobs], verbs: [" + verbsButCreate + "<<|, create>>]}",
		chart:    hook("post-install", job("", ""))},
	{name: "ClusterRole from a deployer of one namespace", check: rights, refusal: `resource "clusterroles"`,
		deployer: managesRBAC + ", " + readsPods,
		chart:    clusterScoped(object(rbac, "<<Cluster|>>Role", "rules: ["+readsPods+"]"))},
	{name: "escalation in a Role", check: rights, refusal: escalation,
		deployer: managesRBAC + ", " + readsPods,
		chart:    object(rbac, "Role", "rules: [{apiGroups: [''], resources: [pods], verbs: [get<<, delete|>>]}]")},
	{name: "escalation in a binding", check: rights, refusal: escalation,
		deployer: managesRBAC + ", " + readsPods,
		live:     named("reader", object(rbac, "Role", "rules: ["+readsPods+"]")),
		chart:    roleBinding("<<kind: ClusterRole, name: edit|kind: Role, name: reader>>", "kind: ServiceAccount, name: default")},
}

package mistakes_test

// enforcing is a second namespace, since a chart can't bring the one that holds its release.
func enforcing(level string) string {
	return withMetadata("labels: {pod-security.kubernetes.io/enforce: "+level+"}", named("$NS-pods", object("v1", "Namespace")))
}

func inEnforcing(manifest string) string { return withMetadata("namespace: $NS-pods", manifest) }

// restricted is a security context that lacks only runAsNonRoot for the restricted level.
func restricted(entries string) string {
	return "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}" + entries + "}"
}

var podSecurityRows = []row{
	{name: "privileged Deployment in a live namespace", check: podSecurity, event: "must not set securityContext.privileged=true",
		live: enforcing("baseline"), chart: inEnforcing(deployment("securityContext: {privileged: <<true|false>>}", ""))},
	{name: "StatefulSet as root in a dependency's namespace", check: podSecurity, event: "runAsNonRoot != true",
		dependency: enforcing("restricted"), chart: inEnforcing(statefulSet(restricted("<<|, runAsNonRoot: true>>"), ""))},
	{name: "DaemonSet with a host path in the chart's namespace", check: podSecurity, event: "hostPath volumes",
		chart: documents(enforcing("baseline"),
			inEnforcing(workload("DaemonSet", "", "volumes: [{name: logs, <<hostPath: {path: /var/log}|emptyDir: {}>>}]", "")))},
	{name: "Pod with a capability in a live namespace", check: podSecurity, refusal: "non-default capabilities",
		live: enforcing("baseline"), chart: inEnforcing(barePod("securityContext: {capabilities: {add: [<<NET_ADMIN|NET_BIND_SERVICE>>]}}"))},
	{name: "hook Job as root in a dependency's namespace", check: podSecurity, event: "runAsUser=0",
		dependency: enforcing("restricted"),
		chart:      inEnforcing(hook("pre-install", job(restricted(", runAsNonRoot: true, runAsUser: <<0|1000>>"), "")))},
}

// policy is a ValidatingAdmissionPolicy or a MutatingAdmissionPolicy, with a binding to the row's namespace.
func policy(kind, group, resource, spec, binding string) string {
	rule := "{apiGroups: ['" + group + "'], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [" + resource + "]}"
	return documents(
		named("$NS", withSpec(admission, kind, "matchConstraints: {resourceRules: ["+rule+"]}, "+spec)),
		named("$NS", withSpec(admission, kind+"Binding", "policyName: $NS, matchResources: {"+ownNamespace+"}, "+binding)))
}

// againstPolicy is the message of every validating policy.
const againstPolicy = "against the house rules"

func requirement(expression string) string {
	return `validations: [{expression: "` + expression + `", message: ` + againstPolicy + "}]"
}

func requiring(group, resource, expression string) string {
	return policy("ValidatingAdmissionPolicy", group, resource, requirement(expression), "validationActions: [Deny]")
}

// requiringWithParams gives the policy a ConfigMap with some data.
func requiringWithParams(group, resource, expression, data string) string {
	return documents(named("params", configMap(data)),
		policy("ValidatingAdmissionPolicy", group, resource, "paramKind: {apiVersion: v1, kind: ConfigMap}, "+requirement(expression),
			"validationActions: [Deny], paramRef: {name: params, namespace: $NS, parameterNotFoundAction: Deny}"))
}

// adding sets the field at a path to a CEL expression.
func adding(group, resource, path, value string) string {
	patch := "[JSONPatch{op: 'add', path: '" + path + "', value: " + value + "}]"
	return policy("MutatingAdmissionPolicy", group, resource,
		`reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "`+patch+`"}}]`, "")
}

// The versions that first serve each kind of policy at v1.
const (
	validatingPolicies = "1.30"
	mutatingPolicies   = "1.36"
)

var policyRows = []row{
	{name: "live policy that wants a label", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("apps", "deployments", "'team' in object.metadata.labels"),
		chart: withMetadata("labels: {<<owner|team>>: shop}", deployment("", ""))},
	{name: "dependency's policy against node ports", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		dependency: requiring("", "services", "object.spec.type != 'NodePort'"),
		chart:      service("type: <<NodePort|ClusterIP>>, ports: [{port: 80}]")},
	{name: "live policy with params", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiringWithParams("apps", "deployments", "object.spec.replicas <= int(params.data.max)", "max: '2'"),
		chart: workload("Deployment", "", "", "replicas: <<3|2>>")},
	{name: "dependency's policy with params", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		dependency: requiringWithParams("networking.k8s.io", "ingresses",
			"object.spec.rules.all(r, r.host.endsWith(params.data.domain))", "domain: .example.com"),
		chart: ingress("shop.example.<<org|com>>", "path: /, pathType: Prefix")},
	{name: "live policy on a Deployment's pods", check: admissionPolicy, since: validatingPolicies, event: againstPolicy,
		live:  requiring("", "pods", "object.spec.containers.all(c, has(c.readinessProbe))"),
		chart: deployment("<<liveness|readiness>>Probe: {tcpSocket: {port: 80}}", "")},
	{name: "dependency's policy on a hook's pods", check: admissionPolicy, since: validatingPolicies, event: againstPolicy,
		dependency: requiring("", "pods", "object.spec.containers.all(c, c.imagePullPolicy == 'Always')"),
		chart:      hook("post-install", job("imagePullPolicy: <<IfNotPresent|Always>>", ""))},
	{name: "live mutation that adds a sidecar of the same name", check: validation, since: mutatingPolicies, event: "Duplicate value",
		live:  adding("", "pods", "/spec/containers/-", "Object.spec.containers{name: 'proxy', image: 'example.invalid/proxy'}"),
		chart: deployment("", "initContainers: [{name: <<proxy|setup>>, image: example.invalid/app}]")},
	{name: "dependency's mutation that a policy then refuses", check: admissionPolicy, since: mutatingPolicies, refusal: againstPolicy,
		dependency: documents(adding("apps", "deployments", "/spec/replicas", "object.spec.replicas + 1"),
			requiring("apps", "deployments", "object.spec.replicas <= 2")),
		chart: workload("Deployment", "", "", "replicas: <<2|1>>")},
}

func limits(item string) string {
	return named("limits", withSpec("v1", "LimitRange", "limits: [{"+item+"}]"))
}

var limitRangeRows = []row{
	{name: "limit above a live max", check: limitRange, event: "maximum memory usage per Container",
		live: limits("type: Container, max: {memory: 1Gi}"), chart: deployment("resources: {limits: {memory: <<2Gi|1Gi>>}}", "")},
	{name: "request below a dependency's min", check: limitRange, event: "minimum cpu usage per Container",
		dependency: limits("type: Container, min: {cpu: 100m}"), chart: statefulSet("resources: {requests: {cpu: <<50m|100m>>}}", "")},
	{name: "ratio above the chart's own", check: limitRange, event: "limit to request ratio",
		chart: documents(limits("type: Container, maxLimitRequestRatio: {cpu: 2}"),
			deployment("resources: {requests: {cpu: <<100m|500m>>}, limits: {cpu: 1}}", ""))},
	{name: "request above a live default limit", check: validation, event: "must be less than or equal to cpu limit",
		live: limits("type: Container, default: {cpu: 500m}"), chart: deployment("resources: {requests: {cpu: <<700m|500m>>}}", "")},
	{name: "claim above a dependency's max", check: limitRange, refusal: "maximum storage usage per PersistentVolumeClaim",
		dependency: limits("type: PersistentVolumeClaim, max: {storage: 5Gi}"), chart: claim("<<8Gi|5Gi>>", "")},
}

func hard(amounts string) string {
	return named("budget", withSpec("v1", "ResourceQuota", "hard: {"+amounts+"}"))
}

var quotaRows = []row{
	{name: "pod that never fits a live quota", check: quota, event: "exceeded quota",
		live: hard("requests.memory: 4Gi"), chart: deployment("resources: {requests: {memory: <<8Gi|1Gi>>}}", "")},
	{name: "no limits under a dependency's quota", check: quota, event: "must specify limits.cpu",
		dependency: hard("limits.cpu: 4"), chart: deployment("resources: {<<requests|limits>>: {cpu: 1}}", "")},
	{name: "LoadBalancer under a live quota of none", check: quota, refusal: "exceeded quota",
		live: hard("services.loadbalancers: 0"), chart: service("type: <<LoadBalancer|ClusterIP>>, ports: [{port: 80}]")},
	{name: "claim that never fits a dependency's quota", check: quota, refusal: "exceeded quota",
		dependency: hard("requests.storage: 10Gi"), chart: claim("<<20Gi|2Gi>>", "")},
}

// podWebhooks are a mutating and a validating one, as managed clusters have. They let every pod pass, since their Service is missing.
var podWebhooks = documents(podWebhook("Mutating"), podWebhook("Validating"))

func podWebhook(sort string) string {
	return named("$NS", object(admission, sort+"WebhookConfiguration",
		"webhooks: [{name: pods.example.com, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Ignore, "+
			"clientConfig: {service: {namespace: $NS, name: absent}}, rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}], "+
			"namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [$NS, $NS-pods]}]}}]"))
}

var podWebhookRows = []row{
	{name: "privileged Deployment beside webhooks", check: podSecurity, event: "must not set securityContext.privileged=true",
		live: documents(podWebhooks, enforcing("baseline")), chart: inEnforcing(deployment("securityContext: {privileged: <<true|false>>}", ""))},
	{name: "limit above a max beside webhooks", check: limitRange, event: "maximum memory usage per Container",
		live: documents(podWebhooks, limits("type: Container, max: {memory: 1Gi}")), chart: deployment("resources: {limits: {memory: <<2Gi|1Gi>>}}", "")},
	{name: "pod that never fits a quota beside webhooks", check: quota, event: "exceeded quota",
		live: documents(podWebhooks, hard("requests.memory: 4Gi")), chart: deployment("resources: {requests: {memory: <<8Gi|1Gi>>}}", "")},
	{name: "host network against a policy beside webhooks", check: admissionPolicy, since: validatingPolicies, event: againstPolicy,
		live:  documents(podWebhooks, requiring("", "pods", "!has(object.spec.hostNetwork) || !object.spec.hostNetwork")),
		chart: deployment("", "hostNetwork: <<true|false>>")},
}

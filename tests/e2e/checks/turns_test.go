package checks_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func maxCPU(cpu string) string {
	return "{apiVersion: v1, kind: LimitRange, metadata: {name: '{{ .Release.Name }}'}, spec: {limits: [{type: Container, max: {cpu: " + cpu + "}}]}}"
}

func withCPU(cpu string) string {
	return e2e.InContainer(e2e.Deployment("web", ""), "resources: {limits: {cpu: "+cpu+"}}")
}

// policy denies an operation on a core resource, in k's namespace and the one named after it with -new.
// The other arguments are entries of its one validation, of its spec and of its binding's spec.
func policy(t *testing.T, k *cluster.Kube, operation, resource, validation, spec, binding string) string {
	t.Helper()
	if k.OlderThan("1.30") {
		t.Skip("needs ValidatingAdmissionPolicy")
	}
	return fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s-%[3]s}
spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [%[2]s], resources: [%[3]s]}]}, validations: [{%[4]s}], %[5]s}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s-%[3]s}
spec: {policyName: %[1]s-%[3]s, validationActions: [Deny],
  matchResources: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [%[1]s, %[1]s-new]}]}}, %[6]s}`,
		k.Namespace, operation, resource, validation, spec, binding)
}

func TestALimitThatGoesFirstRefusesNothing(t *testing.T) {
	k, s := shared.New(t)
	nodePort := "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30011}]}}"
	hooked := "{apiVersion: v1, kind: Service, metadata: {name: hooked, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}, " +
		"spec: {type: NodePort, ports: [{port: 80, nodePort: 30012}]}}"
	deploy := func(name string, manifests ...string) {
		s.Templates("app", append(manifests, nodePort, hooked)...)
		s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace+", name: "+name), config("serverDryRun", "true"))
	}
	deploy("one", maxCPU("1"), withCPU("1"))
	s.Up("--skip-preview")

	deploy("two", maxCPU("1"), withCPU("2"))
	e2e.AssertLine(t, s.Fails("preview"), "LimitRange "+k.Namespace+"/two refuses it")
	deploy("two", maxCPU("2"), withCPU("2"))
	s.Up()

	// It is deleted after the Deployment is written, and the controller tries again.
	deploy("two", withCPU("3"))
	e2e.AssertLine(t, s.Up("--skip-preview"), "warning", "unless what the chart writes after it changes that", "[limitRange]")
}

func TestAnOfflinePreviewDoesNotTakeAnUpdateForANewObject(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("base", e2e.ConfigMap("base", "{}"))
	s.Templates("app", withCPU("2"), e2e.ConfigMap("settings", "{a: one}"))
	resources := stack.Chart("base", "chart: ./base, namespace: "+k.Namespace) +
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("base"))
	s.Resources(resources)
	s.Up("--skip-preview")

	s.Templates("base", maxCPU("1"), policy(t, k, "CREATE", "configmaps", "expression: 'false'", "", ""))
	updated := []string{e2e.Annotated(withCPU("2"), "a: b"), e2e.ConfigMap("settings", "{a: two}")}
	s.Resources(resources, config("previewMode", "offline"))
	s.Templates("app", append(updated, e2e.ConfigMap("added", "{}"))...)
	e2e.AssertLine(t, s.Fails("preview"), "/added", "denies it", "false [admissionPolicy]")
	s.Templates("app", updated...)
	e2e.AssertLine(t, s.Up(), "warning", "unless this update makes none", "[limitRange]")
}

func TestPoliciesAreAskedAboutTheNamespaceTheRecordAndDeletions(t *testing.T) {
	k, s := shared.New(t)
	const hasTeam = `expression: "has(object.metadata.labels) && 'team' in object.metadata.labels"`
	s.Templates("app", e2e.ConfigMap("precious", "{keep: 'yes'}"), e2e.ConfigMap("spare", "{keep: 'no'}"))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Up("--skip-preview")
	k.Apply(e2e.Documents(policy(t, k, "CREATE", "namespaces", hasTeam, "", ""), policy(t, k, "CREATE", "secrets", hasTeam, "", ""),
		policy(t, k, "DELETE", "configmaps", `expression: "oldObject.data.keep != 'yes'"`, "", "")))

	s.Templates("app", e2e.ConfigMap("other", "{}"))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "Helm's record: Secret "+k.Namespace+"/sh.helm.release.v1.app.v2", "[admissionPolicy]")
	e2e.AssertLine(t, output, "ConfigMap "+k.Namespace+"/precious: its deletion:", "[admissionPolicy]")
	e2e.AssertNoLine(t, output, "/spare", "[admissionPolicy]")

	s.Templates("app", e2e.ConfigMap("precious", "{keep: 'yes'}"))
	labelled := stack.Chart("app", "chart: ./app, labels: {team: shop}, namespace: "+k.Namespace)
	s.Resources(labelled, stack.Chart("more", "chart: ./app, createNamespace: true, labels: {team: shop}, namespace: "+k.Namespace+"-new"))
	e2e.AssertLine(t, s.Fails("preview"), "createNamespace: Namespace "+k.Namespace+"-new", "[admissionPolicy]")
	s.Resources(labelled)
	s.Up()
	assert.Nil(t, k.Get("ConfigMap", "spare"))
}

func TestAPolicyThatLetsOnlyControllersMakePodsStopsNoWorkload(t *testing.T) {
	k, s := shared.New(t)
	s.SignIn(k)
	// That is the group of the test cluster's controllers.
	k.Apply(policy(t, k, "CREATE", "pods", `expression: "'system:masters' in request.userInfo.groups"`, "", ""))
	s.Templates("app", e2e.Deployment("web", ""))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 60, namespace: "+k.Namespace))
	e2e.AssertLine(t, s.Up(), "warning", "depends on who writes", "[admissionPolicy]")
}

func TestAFindingShowsNoSecretOfTheChartOrOfADependency(t *testing.T) {
	k, s := shared.New(t)
	s.Templates("base", e2e.ConfigMap("params", "{word: '{{ .Values.word | b64enc }}'}"),
		"{apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {requests.memory: 1Gi}}}",
		policy(t, k, "CREATE", "services", `expression: 'false', messageExpression: "'it wants ' + params.data.word"`,
			"paramKind: {apiVersion: v1, kind: ConfigMap}", "paramRef: {name: params, parameterNotFoundAction: Deny}"))
	base := stack.Chart("base", "chart: ./base, values: {word: {fn::secret: battery-staple}}, namespace: "+k.Namespace)
	s.Resources(base)
	s.Up("--skip-preview")

	s.Templates("app", "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}",
		e2e.InContainer(e2e.Deployment("web", ""), "resources: {requests: {memory: {{ .Values.memory }} }}"))
	s.Resources(
		base,
		stack.Chart("app", "chart: ./app, values: {memory: {fn::secret: 7168Mi}}, namespace: "+k.Namespace, stack.DependsOn("base")))
	output := s.Fails("preview")
	e2e.AssertLine(t, output, "it wants [secret] [admissionPolicy]")
	e2e.AssertLine(t, output, "needs requests.memory [secret] of [secret] [quota]")
}

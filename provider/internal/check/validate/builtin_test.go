package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const containerPath = "spec.template.spec.containers[0]."

var builtInCases = []twins{
	{"integer", deployment, "spec.replicas=2", "spec.replicas=many", "spec.replicas"},
	{"fraction", deployment, "spec.replicas=2.0", "spec.replicas=2.5", "spec.replicas"},
	{"overflow", deployment, "spec.minReadySeconds=5", "spec.minReadySeconds=3000000000", "spec.minReadySeconds"},
	{"negative", deployment, "spec.replicas=null", "spec.replicas=-1", "spec.replicas"},
	{"boolean", deployment, "spec.paused=true", `spec.paused="true"`, "spec.paused"},
	{"list", deployment, container + "args=[a]", container + "args=a", containerPath + "args"},
	{"string in a list", deployment, container + `env=[{name: A, value: "1"}]`, container + "env=[{name: A, value: 1}]", containerPath + "env[0].value"},
	{"inlined struct", deployment, "spec.template.spec.volumes=[{name: v, configMap: {name: a}}]", "spec.template.spec.volumes=[{name: v, configMap: {name: 1}}]", "spec.template.spec.volumes[0].configMap.name"},
	{"quantity", deployment, container + "resources.limits={cpu: 0.5}", container + "resources.limits={cpu: 1core}", containerPath + "resources.limits[cpu]"},
	{"request over limit", deployment, container + "resources={requests: {cpu: 1}, limits: {cpu: 1000m}}", container + "resources={requests: {cpu: 2}, limits: {cpu: 1}}", containerPath + "resources.requests"},
	{"selector", deployment, "spec.template.metadata.labels.more=b", "spec.template.metadata.labels.app=b", "spec.template.metadata.labels"},
	{"empty selector", deployment, "spec.selector={matchExpressions: [{key: app, operator: Exists}]}", "spec.selector.matchLabels=null", "spec.selector"},
	{"selector operator", deployment, "spec.selector.matchExpressions=[{key: app, operator: Exists}]", "spec.selector.matchExpressions=[{key: app, operator: exists}]", "spec.selector.matchExpressions[0].operator"},
	{"schedule", cronJob, `spec.schedule="0 * * * *"`, "spec.schedule=null", "spec.schedule"},
	{"schedule with seconds", cronJob, `spec.schedule="@every 90m"`, `spec.schedule="0 0 2 * * *"`, "spec.schedule"},
	{"schedule out of range", cronJob, `spec.schedule="*/5 23 ? JAN MON-FRI"`, `spec.schedule="0 24 * * *"`, "spec.schedule"},
	{"no access mode", volumeClaim, "spec.accessModes=[ReadWriteOncePod]", "spec.accessModes=null", "spec.accessModes"},
	{"access mode", volumeClaim, "spec.accessModes=[ReadOnlyMany]", "spec.accessModes=[RWO]", "spec.accessModes"},
	{"claim size", volumeClaim, "spec.resources.requests.storage=1", "spec.resources.requests.storage=null", "spec.resources[storage]"},
	{"image", deployment, container + "image=j", container + "image", containerPath + "image"},
	{"container name", deployment, container + "name=d", container + "name=D", containerPath + "name"},
	{"pull policy", deployment, container + "imagePullPolicy=Never", container + "imagePullPolicy=never", containerPath + "imagePullPolicy"},
	{"container port", deployment, container + "ports=[{containerPort: 65535}]", container + "ports=[{containerPort: 65536}]", containerPath + "ports[0].containerPort"},
	{"port name", deployment, container + "ports=[{containerPort: 1, name: http}]", container + "ports=[{containerPort: 1, name: much-too-long-a-name}]", containerPath + "ports[0].name"},
	{"env source", deployment, container + "env=[{name: A, value: a}, {name: A, value: b}]", container + "env=[{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]", containerPath + "env[0].valueFrom"},
	{"mount", statefulSet, container + "volumeMounts=[{name: data, mountPath: /a}]", container + "volumeMounts=[{name: other, mountPath: /a}]", containerPath + "volumeMounts[0].name"},
	{"restart policy", job, "spec.template.spec.restartPolicy=OnFailure", "spec.template.spec.restartPolicy", "spec.template.spec.restartPolicy"},
	{"job name", job, "metadata.name=" + strings.Repeat("a", 63), "metadata.name=" + strings.Repeat("a", 64), "metadata.name"},
	{"cron job name", cronJob, "metadata.name=" + strings.Repeat("a", 52), "metadata.name=" + strings.Repeat("a", 53), "metadata.name"},
	{"int or string", service, "spec.ports.0.targetPort=http", "spec.ports.0.targetPort=true", "spec.ports[0].targetPort"},
	{"quoted port", service, "spec.ports.0.targetPort=80", `spec.ports.0.targetPort="80"`, "spec.ports[0].targetPort"},
	{"no ports", service, "spec={clusterIP: None}", "spec={}", "spec.ports"},
	{"unnamed ports", service, "spec.ports=[{name: a, port: 1}, {name: b, port: 2}]", "spec.ports=[{name: a, port: 1}, {port: 2}]", "spec.ports[1].name"},
	{"service name", service, "metadata.name=a-b", "metadata.name=a.b", "metadata.name"},
	{"base64", secret, "data.key=null", "data.key=hi!", "data[key]"},
	{"data key", configMap, "data={a_b: c}", "data={a/b: c}", "data[a/b]"},
	{"no name", configMap, "metadata.name; metadata.generateName=a-", "metadata.name", "metadata.name"},
	{"RBAC name", roleBinding, `metadata.name="A:b"`, "metadata.name=a%b", "metadata.name"},
	{"label", configMap, "metadata.labels.version=v1_2", "metadata.labels.version=v1+2", "metadata.labels"},
	{"annotation", configMap, "metadata.annotations.a=null", "metadata.annotations.a=true", "metadata.annotations[a]"},
	{"APIService", apiService, "spec.versionPriority=2", "spec.versionPriority=high", "spec.versionPriority"},
}

func onCreate(o object.Object) []validate.Fault { return validate.Server{}.BuiltIn(o, nil) }

func TestBuiltInRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	for _, c := range builtInCases {
		t.Run(c.name, func(t *testing.T) { c.verify(t, onCreate) })
	}
}

func TestBuiltInReportsEveryFaultAtOnce(t *testing.T) {
	t.Parallel()
	faults := onCreate(build(t, deployment, "spec.replicas=many", "spec.pause=true", container+"args=[a, 2]"))
	assert.Equal(t, []string{"spec.pause", "spec.replicas", containerPath + "args[1]"}, pathsOf(faults))
	assert.True(t, faults[0].Warning)
	assert.Equal(t, `templates/a.yaml: Deployment default/a: spec.replicas: must be an integer, not the string "many" [validation]`, faults[1].String())
}

func TestTheServersWarningsNameTheirField(t *testing.T) {
	t.Parallel()
	for path, o := range map[string]object.Object{
		containerPath + "env[1]": build(t, deployment, container+"env=[{name: A, value: a}, {name: A, value: b}]"),
		"spec.ports[0].nodePort": build(t, service, "spec.type=NodePort; spec.ports.0.nodePort=80"),
	} {
		faults := onCreate(o)
		assert.Equal(t, []string{path}, pathsOf(faults))
		assert.Empty(t, errorsOf(faults))
	}
	assert.Empty(t, onCreate(build(t, service, "spec.type=NodePort; spec.ports.0.nodePort=30080")))
}

func TestBuiltInSaysNothingAboutOtherKinds(t *testing.T) {
	t.Parallel()
	assert.Empty(t, onCreate(build(t, deployment, "spec.replicas=many", "apiVersion=apps/v9")))
}

func TestOnlyAnAbsentValueIsMissing(t *testing.T) {
	t.Parallel()
	assert.True(t, onCreate(build(t, deployment, container+"image"))[0].Missing)
	assert.False(t, onCreate(build(t, deployment, container+"image=1"))[0].Missing)
	assert.True(t, schemaOf(t).Check(build(t, widget, "spec.size"), nil)[0].Missing)
	assert.False(t, schemaOf(t).Check(build(t, widget, "spec.size=0"), nil)[0].Missing)
}

func TestFaultsQuoteValuesExceptFromSecrets(t *testing.T) {
	t.Parallel()
	for _, edit := range []string{"data.key=735911", "data=735911", "immutable=x735911", "metadata.labels.a=735911!"} {
		assert.Contains(t, fmt.Sprint(onCreate(build(t, configMap, edit))), "735911")
		faults := onCreate(build(t, secret, edit))
		require.NotEmpty(t, faults)
		assert.NotContains(t, fmt.Sprint(faults), "735911")
	}
}

func TestFaultsNeverQuotePartOfAValue(t *testing.T) {
	t.Parallel()
	for _, value := range []string{`"token\nline"`, "token" + strings.Repeat("x", 100)} {
		assert.NotContains(t, fmt.Sprint(onCreate(build(t, deployment, "spec.replicas="+value))), "token")
	}
}

func TestDuplicatesFailOnlyWhenCopiesDifferInAnInstall(t *testing.T) {
	t.Parallel()
	pair := func(first, second string) []validate.Fault {
		other := build(t, configMap, second)
		other.Source = "templates/b.yaml"
		return validate.Duplicates([]object.Object{build(t, configMap, first), other}, true)
	}
	assert.Empty(t, pair("", "metadata.namespace=other"))
	assert.Empty(t, pair("metadata={generateName: a}", "metadata={generateName: a}"))
	assert.True(t, pair("", "")[0].Warning)
	faults := errorsOf(pair("", "data.key=other"))
	require.Len(t, faults, 1)
	assert.Regexp(t, `^templates/b.yaml: ConfigMap default/a: .*templates/a.yaml`, faults[0].String())

	upgrade := validate.Duplicates([]object.Object{build(t, configMap), build(t, configMap, "data.key=other")}, false)
	require.Len(t, upgrade, 1)
	assert.True(t, upgrade[0].Warning)
}

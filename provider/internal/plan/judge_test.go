package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// writtenBy gives an object a field manager, with its fields in YAML.
func writtenBy(manager, fields string, o object.Object) object.Object {
	text, err := yaml.YAMLToJSON([]byte(fields))
	if err != nil {
		panic(err)
	}
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetManagedFields(append(o.GetManagedFields(), metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: metav1.NewFieldsV1(string(text))}))
	return o
}

// workload is a valid Deployment. The text has more fields of its container and, after a bar, of its pod.
func workload(fields string) object.Object {
	container, pod, _ := strings.Cut(fields, "|")
	return with(stub("Deployment.apps ns/web"), fmt.Sprintf(`spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: app, %s}], %s}}}`, container, pod))
}

func inMain(fields string) string {
	return `{'f:spec': {'f:template': {'f:spec': {'f:containers': {'k:{"name":"main"}': ` + fields + `}}}}}`
}

func upgradeOf(before, after, live object.Object) Request {
	return Request{Operation: Upgrade, InEffect: []Revision{deployed(before)}, Target: attempt(2, after), Live: cluster(app.Stamp(live))}
}

func TestWhatCannotStandBesideTheChartGivesWay(t *testing.T) {
	t.Parallel()
	const (
		secret  = "{name: T, valueFrom: {secretKeyRef: {name: s, key: k}}}"
		other   = "{name: X, value: x}"
		a, b    = "{name: a, emptyDir: {}}", "{name: b, emptyDir: {}}"
		onA     = "{name: a, mountPath: /a}"
		onB     = "{name: b, mountPath: /b}"
		sidecar = "initContainers: [{name: side, image: x, volumeMounts: [%s]}], volumes: [%s]"
	)
	for name, c := range map[string]struct {
		before, after, live, want string
		overruled                 string
	}{
		"a value":          {"", "env: [" + secret + "]", "env: [{name: T, value: x}, " + other + "]", "env: [" + secret + ", " + other + "]", "env[T].value"},
		"a source":         {"", "env: [{name: T, value: x}]", "env: [" + secret + "]", "env: [{name: T, value: x}]", "env[T].valueFrom"},
		"a kind of probe":  {"", "livenessProbe: {exec: {command: [a]}}", "livenessProbe: {tcpSocket: {port: 1}, periodSeconds: 3}", "livenessProbe: {exec: {command: [a]}, periodSeconds: 3}", "livenessProbe.tcpSocket"},
		"a port's name":    {"", "ports: [{name: a, containerPort: 1}]", "ports: [{name: a, containerPort: 2}]", "ports: [{name: a, containerPort: 1}]", "ports[a]"},
		"a larger request": {"", "resources: {limits: {cpu: 1}}", "resources: {requests: {cpu: 2, memory: 1}}", "resources: {limits: {cpu: 1}, requests: {memory: 1}}", "resources.requests.cpu"},
		"a dropped volume's mount": {
			"|volumes: [" + a + ", " + b + "]", "|volumes: [" + b + "]", "|" + fmt.Sprintf(sidecar, onA+", "+onB, a+", "+b),
			"|" + fmt.Sprintf(sidecar, onB, b), "initContainers[side].volumeMounts[a]",
		},
		"no conflict":             {"", "args: [a]", "env: [" + other + "]", "args: [a], env: [" + other + "]", ""},
		"the chart's own fault":   {"", "ports: [{containerPort: -1}]", "env: [" + other + "]", "ports: [{containerPort: -1}], env: [" + other + "]", ""},
		"one that the server had": {"", "args: [a]", "ports: [{containerPort: -1}]", "args: [a], ports: [{containerPort: -1}]", ""},
	} {
		merged := plan(upgradeOf(workload(c.before), workload(c.after), workload(c.live))).Writes[0].Merged()
		assert.Equal(t, workload(c.want).Object["spec"], merged.Object.Object["spec"], name)
		assert.Equal(t, c.overruled, strings.NewReplacer("spec.template.spec.", "", "containers[main].", "").Replace(strings.Join(merged.Overruled, " ")), name)
	}
}

func TestOthersDataGivesWayOnlyToTheSameKey(t *testing.T) {
	t.Parallel()
	half := strings.Repeat("x", 600<<10)
	merged := func(wanted, live string) map[string]any {
		return plan(upgradeOf(config, with(config, wanted), with(config, live))).Writes[0].Merged().Object.Object
	}
	assert.Len(t, merged("data: {ours: "+half+"}", "data: {theirs: "+half+"}")["data"], 2)
	assert.Len(t, merged("binaryData: {ours: "+half+"}", "data: {theirs: "+half+"}")["data"], 1)
	assert.Equal(t, map[string]any{"theirs": "x"}, merged("binaryData: {same: eA==}", "data: {same: x, theirs: x}")["data"])
}

func TestADefaultGivesWayToo(t *testing.T) {
	t.Parallel()
	set := func(strategy string) object.Object {
		o := workload("")
		o.SetKind("StatefulSet")
		o.Object["spec"].(map[string]any)["updateStrategy"] = with(config, "s: "+strategy).Object["s"]
		return o
	}
	merged := plan(upgradeOf(set("{}"), set("{type: OnDelete}"), set("{type: RollingUpdate, rollingUpdate: {partition: 0}}"))).Writes[0].Merged()
	assert.Equal(t, set("{type: OnDelete}").Object["spec"], merged.Object.Object["spec"])
}

func TestAControllersReplacementStaysUntilTheChartChangesTheField(t *testing.T) {
	t.Parallel()
	plain, replaced := workload("env: [{name: T, value: x}]"), workload("env: [{name: T, valueFrom: {secretKeyRef: {name: s, key: k}}}]")
	changed := workload("env: [{name: T, value: z}]")
	for name, c := range map[string]struct {
		manager     string
		after, want object.Object
	}{
		"unchanged":  {"vault", plain, replaced},
		"changed":    {"vault", changed, changed},
		"a person's": {"kubectl", plain, plain},
	} {
		live := writtenBy(c.manager, inMain(`{'f:env': {'k:{"name":"T"}': {'f:valueFrom': {}}}}`), replaced)
		assert.Equal(t, c.want.Object["spec"], plan(upgradeOf(plain, c.after, live)).Writes[0].Merged().Object.Object["spec"], name)

		repairs := plan(Request{Operation: Repair, Target: deployed(plain), Live: cluster(app.Stamp(live))}).Writes
		if assert.Equal(t, c.manager == "kubectl", len(repairs) > 0, name) && len(repairs) > 0 {
			assert.Equal(t, plain.Object["spec"], repairs[0].Merged().Object.Object["spec"], name)
		}
	}
}

func TestACustomResourceIsJudgedByItsSchema(t *testing.T) {
	t.Parallel()
	oneOf, err := validate.NewSchema(with(crd, `spec: {versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {
  type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}, oneOf: [{required: [a]}, {required: [b]}]}}}}}]}`).Unstructured)
	require.NoError(t, err)
	live := writtenBy("kubectl", "{'f:spec': {'f:b': {}, 'f:c': {}}}", with(monitor, "spec: {b: 1, c: 1}"))
	request := upgradeOf(with(monitor, "spec: {}"), with(monitor, "spec: {a: 1}"), live)
	request.Schemas = func(schema.GroupKind) *validate.Schema { return oneOf }
	assert.Equal(t, with(monitor, "spec: {a: 1, c: 1}").Object["spec"], plan(request).Writes[0].Merged().Object.Object["spec"])
}

func TestAControllersValueGoesWithWhatAskedForIt(t *testing.T) {
	t.Parallel()
	service := func(app string) object.Object {
		return with(stub("Service ns/web"), "spec: {ports: [{port: 80}], selector: {app: "+app+"}}")
	}
	canary := func(target string) object.Object { return with(monitor, "spec: {targetRef: {name: "+target+"}}") }
	live := writtenBy("flagger", "{'f:spec': {'f:selector': {}}}", service("primary"))
	for name, c := range map[string]struct {
		had   object.Object
		stays bool
		live  object.Object
		want  string
	}{
		"it stays":               {canary("web"), true, live, "primary"},
		"it goes":                {canary("web"), false, live, "web"},
		"it is left behind":      {canary("web").Keeping(), false, live, "primary"},
		"it was aimed elsewhere": {canary("db"), false, live, "primary"},
		"it only scaled":         {with(monitor, "spec: {scaleTargetRef: {name: web}}"), false, live, "primary"},
		"it owned the object":    {canary("db"), false, controlledBy(monitor, live), "web"},
	} {
		request := upgradeOf(service("web"), service("web"), c.live)
		request.InEffect[0].Objects = append(request.InEffect[0].Objects, c.had)
		if c.stays {
			request.Target.Objects = append(request.Target.Objects, c.had)
		}
		assert.Equal(t, c.want, object.Field[string](plan(request).Writes[0].Merged().Object.Object, "spec", "selector", "app"), name)
	}
}

func TestARepairPutsBackWhatAControllerHasNotDisplaced(t *testing.T) {
	t.Parallel()
	service := func(ports string) object.Object { return with(stub("Service ns/web"), "spec: {ports: ["+ports+"]}") }
	live := writtenBy("flagger", `{'f:spec': {'f:ports': {'k:{"port":1,"protocol":"TCP"}': {'.': {}}}}}`, service("{name: http, port: 1, protocol: TCP}"))
	c := plan(Request{Operation: Repair, Target: deployed(service("{name: http, port: 80}, {name: grpc, port: 99}")), Live: cluster(app.Stamp(live))})
	assert.Equal(t, []string{"Service ns/web changed at spec.ports[grpc] (removed)"}, c.Drift())
}

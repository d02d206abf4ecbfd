package order_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func build(apiVersion, kind, namespace, name, rest string) object.Object {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+rest+"}"), &u.Object); err != nil {
		panic(err)
	}
	u.SetAPIVersion(apiVersion)
	u.SetKind(kind)
	u.SetNamespace(namespace)
	u.SetName(name)
	return object.Object{Unstructured: u, Source: "templates/" + name + ".yaml"}
}

func core(kind, name string) object.Object { return build("v1", kind, "ns", name, "") }

func namespace(name string) object.Object { return build("v1", "Namespace", "", name, "") }

func custom(kind, name string) object.Object { return build("example.com/v1", kind, "ns", name, "") }

func deployment(name string) object.Object {
	return build("apps/v1", "Deployment", "ns", name, "spec: {template: {metadata: {labels: {app: "+name+"}}}}")
}

// service selects the Deployment of the same name.
func service(name string) object.Object {
	return build("v1", "Service", "ns", name, "spec: {selector: {app: "+name+"}}")
}

func client(service string) string {
	return "clientConfig: {service: {namespace: ns, name: " + service + "}}"
}

func crd(kind, plural, conversion string) object.Object {
	return build("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+".example.com",
		fmt.Sprintf("spec: {group: example.com, names: {kind: %s, plural: %s}, conversion: {webhook: {%s}}}", kind, plural, conversion))
}

func webhook(name, service, resource, policy string) object.Object {
	return build("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", name, fmt.Sprintf(
		`webhooks: [{%s, failurePolicy: %s, rules: [{apiGroups: ["*"], operations: [CREATE], resources: [%q]}]}]`, client(service), policy, resource))
}

func needing(o object.Object, needed ...object.Object) object.Object {
	var references []string
	for _, n := range needed {
		scope := ""
		if n.GetNamespace() != "" {
			scope = "/namespaces/" + n.GetNamespace()
		}
		references = append(references, n.Kind().Group+scope+"/"+n.GetKind()+"/"+n.GetName())
	}
	return o.Annotated(map[string]string{order.DependsOn: strings.Join(references, ", ")})
}

// outline describes each stage on a line: the sorted names of its objects, then of its gates.
func outline(stages []order.Stage) []string {
	var lines []string
	for _, stage := range stages {
		var names, gates []string
		for _, o := range stage.Objects {
			names = append(names, o.GetKind()+"/"+o.GetName())
		}
		for _, gate := range stage.Gates {
			gates = append(gates, map[bool]string{true: "requires:", false: "prefers:"}[gate.Required]+gate.Workload.GetName())
		}
		slices.Sort(names)
		slices.Sort(gates)
		lines = append(lines, strings.Join(append(names, gates...), " "))
	}
	return lines
}

func stageOf(stages []order.Stage) map[object.Key]int {
	index := map[object.Key]int{}
	for i, stage := range stages {
		for _, o := range stage.Objects {
			index[o.Key()] = i
		}
	}
	return index
}

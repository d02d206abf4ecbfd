package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	admission "github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

const route = "spec: {rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}"

func ingress(name string) string {
	return "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: " + name + "\n" + route
}

// guardRoutes starts a webhook that refuses an Ingress whose path another has, as that of ingress-nginx does.
func guardRoutes(t *testing.T, k *cluster.Kube) {
	guard := admission.New(t, k, "guard")
	guard.Decide(func(r admission.Review) admission.Verdict {
		others, err := k.Client.NetworkingV1().Ingresses(k.Namespace).List(t.Context(), metav1.ListOptions{})
		if err != nil {
			return admission.Verdict{Deny: err.Error()}
		}
		for _, other := range others.Items {
			if other.Name != r.Name && other.Spec.Rules[0].HTTP.Paths[0].Path == cluster.Field(r.Object, ".spec.rules[0].http.paths[0].path") {
				return admission.Verdict{Deny: "the path is taken"}
			}
		}
		return admission.Verdict{}
	})
	k.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: guard}, spec: {ports: [{port: %d}]}}`, admission.Port))
	guard.Start()
	k.Apply(fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - {name: routes.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: %[2]s,
     namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
     rules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}]}`,
		k.Namespace, guard.ClientConfig()))
}

func TestPortsAddressesAndRoutesPassFromOneObjectToAnother(t *testing.T) {
	k, s := shared.New(t)
	guardRoutes(t, k)
	service := func(name, spec string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata:\n  name: %s\nspec: {%s}\n", name, spec)
	}
	// The server leaves the lowest ports of its range for those who ask for them.
	on := func(port int) string {
		return fmt.Sprintf("type: NodePort, ports: [{port: 80, nodePort: %d}]", 30040+port)
	}
	const balanced = "type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]"
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Config("helmchain:serverDryRun", "true")
	s.Chart("app", templates(service("old", on(1)), service("left", on(2)), service("right", on(3)),
		service("chosen", balanced), service("drops", on(4)), ingress("old")))
	s.Must(up...)
	address, health := field(k, "Service", "chosen", ".spec.clusterIP"), field(k, "Service", "chosen", ".spec.healthCheckNodePort")

	next := []string{
		service("new", on(1)), service("left", on(3)), service("right", on(2)),
		service("pinned", balanced+", clusterIP: "+address+", healthCheckNodePort: "+health),
		service("drops", "type: NodePort, ports: [{port: 80}]"), service("gains", on(4)), ingress("new"),
	}
	k.Apply(service("theirs", on(9)))
	s.Chart("app", templates(append(next, service("greedy", on(9)))...))
	e2e.AssertLine(t, s.Fails("preview"), "Service "+k.Namespace+"/greedy", "already allocated")

	s.Chart("app", templates(next...))
	output := s.Up()
	assert.NotContains(t, output, "already allocated")
	assert.Contains(t, output, fmt.Sprintf("Service %[1]s/new takes over the node port 30041 from Service %[1]s/old", k.Namespace))
	assert.NotContains(t, output, "the path is taken")
	assert.Contains(t, output, "takes over the route shop.example.com/ from Ingress")
	var ports []string
	for _, name := range []string{"new", "right", "left", "gains"} {
		ports = append(ports, field(k, "Service", name, ".spec.ports[0].nodePort"))
	}
	assert.Equal(t, "30041 30042 30043 30044", strings.Join(ports, " "))
	assert.Equal(t, address, field(k, "Service", "pinned", ".spec.clusterIP"))
	assert.Equal(t, health, field(k, "Service", "pinned", ".spec.healthCheckNodePort"))
	assert.Nil(t, k.Get("Service", "old"))
}

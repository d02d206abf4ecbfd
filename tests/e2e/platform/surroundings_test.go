package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAComponentMayDependOnACRDOfPulumiKubernetes(t *testing.T) {
	t.Parallel()
	k := shared.Kube(t)
	s := stack.New(t, k.Cluster, stack.Options{Peer: true, Kubeconfig: kubeconfig(k)})
	group := e2e.Group(k)
	writeParts(s)
	s.Templates("other", settings)
	crd := stack.Declare("kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition", "crd", "metadata: {name: widgets."+group+"}, "+
		"spec: {group: "+group+", scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, "+
		"schema: {openAPIV3Schema: {type: object, properties: {spec: "+sized+"}}}}]}")
	program := func(size, resources string, options ...string) {
		app := s.Templates("app", e2e.Widget(group, "inside", "{size: "+size+"}"))
		s.Program("packages: {parts: ./parts}\nresources:\n" + resources + stack.Declare("parts:index:Part", "part", "release: app, chart: "+app, options...))
	}

	program("1", "")
	assert.Contains(t, s.Fails("preview"), "nothing provides", "pulumi-kubernetes is not in use")

	// After a Chart, the component's registration is seen, and so is the CRD.
	afterChart := stack.Chart("other", "chart: ./other") + stack.Declare("kubernetes:core/v1:ConfigMap", "gate", "", stack.DependsOn("other"))
	program("big", crd+afterChart, stack.DependsOn("crd", "gate"))
	e2e.AssertLine(t, s.Fails("preview"), "/inside", "spec.size", "[validation]")
	program("1", crd+afterChart, stack.DependsOn("gate"))
	assert.Contains(t, s.Fails("preview"), "nothing provides")

	program("1", crd, stack.DependsOn("crd"))
	e2e.AssertLine(t, s.Up(), "Widget objects, since the APIs of what component part depends on are not known")
	assert.NotNil(t, k.Get("widgets."+group, "inside"))
}

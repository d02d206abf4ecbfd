package checks_test

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func needingSecret(workload, name string) string {
	return e2e.InContainer(workload, "envFrom: [{secretRef: {name: "+name+"}}]")
}

func TestAReferenceIsWarnedOfOnlyIfNothingMayMakeItsObject(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	k.Apply("{apiVersion: v1, kind: Secret, metadata: {name: live}}")
	s.Templates("base", e2e.WidgetCRD(group, e2e.AnySpec), "{apiVersion: v1, kind: Secret, metadata: {name: brought}}")
	manifests := []string{
		e2e.Widget(group, "certificate", "{secretName: issued}"), e2e.Widget(group, "database", "{}"),
		e2e.InContainer(e2e.Deployment("optional", ""), "envFrom: [{secretRef: {name: spare, optional: true}}]"),
		e2e.InPod(e2e.Deployment("files", ""), "volumes: [{name: a, configMap: {name: files}}, {name: b, configMap: {name: kube-root-ca.crt}}]"),
	}
	for _, name := range []string{"live", "brought", "issued", "database-app", "absent"} {
		manifests = append(manifests, needingSecret(e2e.Deployment(name, ""), name))
	}
	s.Templates("app", manifests...)
	resources := stack.Chart("base", "chart: ./base, namespace: "+k.Namespace) +
		stack.Chart("app", "chart: ./app, namespace: "+k.Namespace, stack.DependsOn("base"))

	s.Resources(resources)
	output := s.Preview()
	e2e.AssertLine(t, output, "warning", "Deployment "+k.Namespace+"/absent: it needs Secret "+k.Namespace+"/absent", "[references]")
	e2e.AssertLine(t, output, "warning", "it needs ConfigMap "+k.Namespace+"/files", "[references]")
	for _, name := range []string{"live", "brought", "issued", "database-app", "spare", "kube-root-ca.crt"} {
		e2e.AssertNoLine(t, output, k.Namespace+"/"+name, "[references]")
	}
}

package check

import (
	"strings"
	"testing"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

func TestReferences(t *testing.T) {
	const needsLogin = "envFrom: [{secretRef: {name: db-login} }]"
	web := deployment("web", needsLogin)
	login := Manifest("v1", "Secret", "db-login", "")
	widgets := WidgetCRD("{type: object, x-kubernetes-preserve-unknown-fields: true}")
	absent := scene{chart: list(web), cluster: list(widgets)}
	warns := list(`^warning: .*Deployment shop/web: it needs Secret shop/db-login, which neither the cluster, a dependency nor the chart has: correct the name, or add what creates it to dependsOn \[references\]$`)
	mounting := func(name string) string {
		return inPod(deployment("web", ""), "volumes: [{name: a, configMap: {name: "+name+"} }]")
	}
	elsewhere := func(in *draft.Input) { in.Release.Namespace = "new" }
	after := WithMetadata(ConfigMap("a", ""), "annotations: {"+order.DependsOn+": /namespaces/shop/Secret/db-login}")
	runRows(t, map[string]row{
		"the cluster has it":             {scene: absent, want: warns, twin: withCluster(login)},
		"the chart has it":               {scene: absent, want: warns, twin: withChart(web, login)},
		"a dependency brings it":         {scene: absent, want: warns, twin: func(s *scene) { s.dependency = list(login) }},
		"a custom resource names it":     {scene: absent, want: warns, twin: withChart(web, Widget("certificate", "secretName: db-login"))},
		"it is optional":                 {scene: absent, want: warns, twin: withChart(deployment("web", "envFrom: [{secretRef: {name: db-login, optional: true} }]"))},
		"an update finds out by waiting": {scene: absent, want: warns, twin: func(s *scene) { s.update = true }},
		"a hook has the right to make its kind": {
			scene: scene{chart: append(grant("create", "configmaps"), web)}, want: warns,
			twin: withChart(append(grant("create", "secrets"), web)...),
		},
		"offline it is not checked": {
			scene: absent, want: warns, twin: goOffline,
			twinWant: list(`^not checked: whether the cluster will have Secret shop/db-login, which the chart refers to$`),
		},
		"every namespace has the root certificate": {
			scene: scene{chart: list(mounting("files"))}, want: list(`^warning: .*it needs ConfigMap shop/files`),
			twin: withChart(mounting("kube-root-ca.crt")),
		},
		"a hook that runs can't wait for the manifest": {
			scene: scene{chart: list(login, hook("pre-install", job("migrate", needsLogin)))},
			want:  list(`^warning: .*it needs Secret shop/db-login, which isn't there at the turn of this pre-install hook`),
			twin:  withChart(login, hook("post-install", job("migrate", needsLogin))),
		},
		"a namespace, unless createNamespace is set": {
			scene: scene{input: elsewhere},
			want:  list(`^warning: namespace new doesn't exist: .*createNamespace.* \[references\]$`),
			twin: func(s *scene) {
				s.input = func(in *draft.Input) {
					elsewhere(in)
					in.Policy.CreateNamespace = true
				}
			},
		},
		"a namespace that no other resource can create first": {
			scene: scene{input: elsewhere}, want: list(`^warning: namespace new`),
			twin: withRelease(func(r *Release) { r.Final = true }), twinWant: list(`^error: namespace new`),
		},
		"what a depends-on annotation names": {
			scene: scene{chart: list(after)},
			want:  list(`^warning: Secret shop/db-login, which a .* annotation names, is in neither`),
			twin:  withCluster(login),
		},
		"or offline": {
			scene: scene{offline: true, chart: list(after)},
			want:  list(`^not checked: whether Secret shop/db-login exists`),
			twin:  withChart(after, login),
		},
	})
}

func TestWhatCouldMakeASecret(t *testing.T) {
	web := deployment("web", "envFrom: [{secretRef: {name: db-login} }]")
	warns := list(`^warning: .*it needs Secret shop/db-login, .*\[references\]$`)
	withStatus := func(status string) string {
		return WidgetCRD("{type: object, x-kubernetes-preserve-unknown-fields: true}, status: {type: object, " + status + " }")
	}
	const conditions = "properties: {conditions: {type: array, items: {type: object} } }"
	var (
		reconciled = withStatus(conditions)
		attached   = withStatus("properties: {bindings: {type: array, items: {type: object, " + conditions + " } } }")
		stateless  = WidgetCRD("{type: object, x-kubernetes-preserve-unknown-fields: true}")
	)
	beside := func(crd, other string) scene { return scene{chart: list(web, other), cluster: list(crd)} }
	ingress := Manifest("networking.k8s.io/v1", "Ingress", "web",
		"spec: {tls: [{secretName: db-login}], defaultBackend: {service: {name: web, port: {number: 80} } } }")
	runRows(t, map[string]row{
		"a namesake with no status is only read": {scene: beside(stateless, Widget("db", "")), want: warns, twin: withCluster(reconciled)},
		"so is one that only lists its users":    {scene: beside(attached, Widget("db-login", "")), want: warns, twin: withCluster(reconciled)},
		"a status may have no schema": {
			scene: beside(attached, Widget("db", "")), want: warns, twin: withCluster(withStatus("x-kubernetes-preserve-unknown-fields: true")),
		},
		"a name counts only as a whole part": {scene: beside(reconciled, Widget("log", "")), want: warns, twin: withChart(web, Widget("login", ""))},
		"a mention counts if the kind is reconciled": {
			scene: beside(attached, Widget("x", "target: {name: db-login}")), want: warns, twin: withCluster(reconciled),
		},
		"a secretName counts in any kind": {
			scene: beside(attached, Widget("x", "password: {name: db-login, key: a}")), want: warns,
			twin: withChart(web, Widget("x", "secretObjects: [{secretName: db-login}]")),
		},
		"a dependency's custom resource counts": {
			scene: scene{chart: list(web), dependency: list(attached, Widget("db", ""))}, want: warns,
			twin: func(s *scene) { s.dependency = list(reconciled, Widget("db", "")) },
		},
		"an Ingress asks for a certificate only by an annotation": {
			scene: scene{chart: list(web, ingress)}, want: warns,
			twin: withChart(web, WithMetadata(ingress, "annotations: {example.com/issuer: public}")),
		},
		"without the CRD it is not checked": {
			scene: beside(attached, Widget("db", "")), want: warns,
			twin:     func(s *scene) { s.server = forbidding("get", "CustomResourceDefinition") },
			twinWant: list(`^not checked: .*Widget`, `^not checked: whether the cluster will have Secret shop/db-login`),
		},
	})
}

func TestClasses(t *testing.T) {
	claimSpec := func(more string) string {
		return "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi} }, " + more + " }"
	}
	claim := func(more string) string { return Manifest("v1", "PersistentVolumeClaim", "data", claimSpec(more)) }
	volume := func(spec string) string { return Manifest("v1", "PersistentVolume", "disk", "spec: {"+spec+" }") }
	plain := Manifest("storage.k8s.io/v1", "StorageClass", "fast", "provisioner: example.com/disks")
	byDefault := WithMetadata(plain, "annotations: {storageclass.kubernetes.io/is-default-class: 'true'}")
	set := strings.NewReplacer("Deployment", "StatefulSet", "replicas: 1", "replicas: 1, volumeClaimTemplates: [{metadata: {name: data}, "+claimSpec("")+"}]").
		Replace(deployment("db", ""))
	classless := scene{chart: list(claim("")), cluster: list(plain)}
	warns := list(`^warning: .*PersistentVolumeClaim shop/data: it names no class, and the cluster has no default StorageClass.*\[references\]$`)
	ingress := Manifest("networking.k8s.io/v1", "Ingress", "web", "spec: {ingressClassName: edge, defaultBackend: {service: {name: web, port: {number: 80} } } }")
	edge := Manifest("networking.k8s.io/v1", "IngressClass", "edge", "spec: {controller: example.com/edge}")
	noEdge := list(`^warning: .*Ingress shop/web: it needs IngressClass edge, .*\[references\]$`)
	runRows(t, map[string]row{
		"the cluster has a default":  {scene: classless, want: warns, twin: withCluster(byDefault)},
		"a dependency brings one":    {scene: classless, want: warns, twin: func(s *scene) { s.dependency = list(byDefault) }},
		"the chart brings one":       {scene: scene{chart: classless.chart}, want: warns, twin: withChart(claim(""), byDefault)},
		"the claim names a class":    {scene: classless, want: warns, twin: withChart(claim("storageClassName: fast"))},
		"the claim names its volume": {scene: classless, want: warns, twin: withChart(claim("volumeName: disk"))},
		"the claim is there already": {scene: classless, want: warns, twin: func(s *scene) { s.deployed = list(WithMetadata(claim(""), "labels: {a: b}")) }},
		"a static volume has no class": {
			scene: scene{chart: classless.chart, cluster: list(volume("storageClassName: slow"))}, want: warns, twin: withCluster(volume("")),
		},
		"a static volume is kept for it": {
			scene: scene{chart: classless.chart, cluster: list(volume("claimRef: {namespace: shop, name: other}"))}, want: warns,
			twin: withCluster(volume("claimRef: {namespace: shop, name: data}")),
		},
		"offline a default is not checked": {
			scene: classless, want: warns, twin: goOffline, twinWant: list(`^not checked: whether the cluster will have a default StorageClass$`),
		},
		"an empty class refuses the default": {
			scene: scene{chart: list(claim("storageClassName: ''")), cluster: list(byDefault)},
			want:  list(`^warning: .*it has an empty storageClassName`), twin: withCluster(volume("")),
		},
		"a claim template": {
			scene: scene{chart: list(set)}, want: list(`^warning: .*StatefulSet shop/db: its volume claim names no class`), twin: withChart(scaled(set, "0")),
		},
		"an ephemeral volume": {
			scene: scene{chart: list(inPod(deployment("web", ""), "volumes: [{name: a, ephemeral: {volumeClaimTemplate: {"+claimSpec("")+"} } }]"))},
			want:  list(`^warning: .*Deployment shop/web: its volume claim names no class`), twin: withCluster(byDefault),
		},
		"an IngressClass":                   {scene: scene{chart: list(ingress)}, want: noEdge, twin: withCluster(edge)},
		"an IngressClass from a dependency": {scene: scene{chart: list(ingress)}, want: noEdge, twin: func(s *scene) { s.dependency = list(edge) }},
	})
}

func TestTerminatingNamespace(t *testing.T) {
	leaving := func(s *clustertest.Server) {
		s.Put(clustertest.Object(WithMetadata(namespace(""), "deletionTimestamp: '2020-01-01T00:00:00Z', finalizers: [example.com/hold]")))
	}
	staying := func(s *scene) { s.server = nil }
	runRows(t, map[string]row{
		"it refuses the release's records": {
			scene: scene{server: leaving}, want: list(`^warning: namespace shop is terminating: the update fails .*\[references\]$`), twin: staying,
		},
		"createNamespace waits for it": {
			scene: scene{server: leaving, input: func(in *draft.Input) { in.Policy.CreateNamespace = true }},
			want:  list(`^warning: namespace shop is terminating: the update waits`), twin: staying,
		},
	})
}

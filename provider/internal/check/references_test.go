package check

import (
	"testing"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

func TestReferences(t *testing.T) {
	const needsLogin = "envFrom: [{secretRef: {name: db-login} }]"
	web := deployment("web", needsLogin)
	login := Manifest("v1", "Secret", "db-login", "")
	widgets := WidgetCRD("{type: object, x-kubernetes-preserve-unknown-fields: true}")
	absent := scene{chart: list(web), cluster: list(widgets)}
	warns := list(`^warning: .*Deployment shop/web: it needs Secret shop/db-login, which neither the cluster, a dependency nor the chart has \[references\]$`)
	mounting := func(name string) string {
		return inPod(deployment("web", ""), "volumes: [{name: a, configMap: {name: "+name+"} }]")
	}
	elsewhere := func(in *draft.Input) { in.Release.Namespace = "new" }
	after := WithMetadata(ConfigMap("a", ""), "annotations: {"+order.DependsOn+": /namespaces/shop/Secret/db-login}")
	runRows(t, map[string]row{
		"the cluster has it":                  {scene: absent, want: warns, twin: withCluster(login)},
		"the chart has it":                    {scene: absent, want: warns, twin: withChart(web, login)},
		"a dependency brings it":              {scene: absent, want: warns, twin: func(s *scene) { s.dependency = list(login) }},
		"a custom resource names it":          {scene: absent, want: warns, twin: withChart(web, Widget("certificate", "secretName: db-login"))},
		"it is named after a custom resource": {scene: absent, want: warns, twin: withChart(web, Widget("db", ""))},
		"it is optional":                      {scene: absent, want: warns, twin: withChart(deployment("web", "envFrom: [{secretRef: {name: db-login, optional: true} }]"))},
		"an update finds out by waiting":      {scene: absent, want: warns, twin: func(s *scene) { s.update = true }},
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

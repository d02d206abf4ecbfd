package check

import (
	"strings"
	"testing"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestPodSecurity(t *testing.T) {
	web := deployment("web", privileged)
	refused := scene{chart: list(web), cluster: list(baseline)}
	fails := list(`^error: .*Deployment shop/web: its pods will be refused: .*privileged=true\) \[podSecurity\]$`)
	warns := list(`^warning: .*its pods will be refused: .*\(this update doesn't wait for them\) \[podSecurity\]$`)
	waiting := func(waits ready.Policy) func(*scene) { return withRelease(func(r *Release) { r.Waits = waits }) }
	runRows(t, map[string]row{
		"a pod above its namespace's level": {scene: refused, want: fails, twin: withCluster()},
		"no replicas make no pods":          {scene: refused, want: fails, twin: withChart(scaled(web, "0"))},
		"skipAwait waits for no pods":       {scene: refused, want: fails, twin: waiting(ready.Policy{SkipAwait: true}), twinWant: warns},
		"nor does a rule of none": {
			scene: refused, want: fails, twinWant: warns,
			twin: waiting(ready.Policy{Rules: []ready.Rule{{Selector: object.Selector{Kind: "Deployment", Name: "web"}, Check: "none"}}}),
		},
		"nor a rollout that tolerates their absence": {
			scene: refused, want: fails, twinWant: warns,
			twin: withChart(scaled(web, "1, strategy: {rollingUpdate: {maxUnavailable: 1} }")),
		},
		"a Job's pods matter only with waitForJobs": {
			scene: scene{chart: list(job("batch", privileged)), cluster: list(baseline)}, want: warns,
			twin: waiting(ready.Policy{WaitForJobs: true}), twinWant: list(`^error: .*Job shop/batch: its pods will be refused`),
		},
		"a stricter namespace refuses only an update that makes pods": {
			scene: scene{deployed: list(web), chart: list(WithMetadata(web, "labels: {a: b}")), cluster: list(baseline)},
			twin:  withChart(deployment("web", privileged+", args: [two]")), twinWant: fails,
		},
		"a mutating webhook may fill in what is missing": {
			scene: scene{chart: list(deployment("web", "")), cluster: list(restricted, webhook("Mutating", "pods"))},
			want: list(`^warning: .*unless MutatingWebhookConfiguration gate changes that.* \[podSecurity\]$`,
				`^not checked: what the admission webhooks of gate make of the chart's objects$`),
			twin: withCluster(restricted, webhook("Mutating", "services")), twinWant: list(`^error: .*runAsNonRoot.* \[podSecurity\]$`),
		},
		"a dependency's namespace counts offline": {
			scene: scene{offline: true, chart: list(web), dependency: list(baseline)}, want: fails,
			twin: func(s *scene) { s.dependency = nil },
		},
	})
}

func TestAdmissionPolicy(t *testing.T) {
	settings := ConfigMap("settings", "keep: 'yes'")
	noData := policy("CREATE", "configmaps", "!has(object.data)")
	record := func(labels string) func(*Release) {
		return func(r *Release) {
			r.Placeholder = parse(list(WithMetadata(Manifest("v1", "Secret", "record", ""), "labels: {"+labels+"}")))[0]
		}
	}
	runRows(t, map[string]row{
		"a policy of the cluster": {
			scene: scene{chart: list(settings), cluster: noData},
			want:  list(`^error: .*ConfigMap shop/settings: ValidatingAdmissionPolicy rule denies it.* \[admissionPolicy\]$`),
			twin:  withChart(Manifest("v1", "ConfigMap", "settings", "")),
		},
		"the chart's own policy refuses only what comes after it": {
			scene:    scene{chart: append(list(hook("post-install", settings)), noData...)},
			want:     list(`^error: .*denies it`),
			twin:     withChart(append(list(settings), noData...)...),
			twinWant: list(`^warning: .*\(not yet at its turn in this update, but from then on\) \[admissionPolicy\]$`),
		},
		"a deletion": {
			scene: scene{deployed: list(settings), cluster: policy("DELETE", "configmaps", "oldObject.data.keep != 'yes'")},
			want:  list(`^error: .*ConfigMap shop/settings: its deletion: .* \[admissionPolicy\]$`),
			twin:  func(s *scene) { s.deployed = list(ConfigMap("settings", "keep: 'no'")) },
		},
		"the release's record": {
			scene: scene{cluster: policy("CREATE", "secrets", "'team' in object.metadata.labels"), release: record("a: b")},
			want:  list(`^error: .*Secret shop/record: .*denies it`),
			twin:  withRelease(record("team: shop")),
		},
		"a policy that goes by the user": {
			scene:    scene{chart: list(settings), cluster: policy("CREATE", "configmaps", "'ci' in request.userInfo.groups")},
			want:     list(`^warning: .*depends on who writes`, `^not checked: ValidatingAdmissionPolicy rule, since`),
			twin:     withCluster(policy("CREATE", "configmaps", "false")...),
			twinWant: list(`^error: .*denies it`),
		},
		"offline, an update is not taken for a new object": {
			scene:    scene{offline: true, deployed: list(ConfigMap("settings", "a: b")), chart: list(settings), dependency: noData},
			twin:     withChart(settings, ConfigMap("added", "a: b")),
			twinWant: list(`^error: .*ConfigMap shop/added: .*denies it`),
		},
		"policies that can't be read": {
			scene: scene{chart: list(settings), cluster: noData, server: func(s *clustertest.Server) {
				s.Intercept(func(r clustertest.Request) error {
					return map[string]error{"ValidatingAdmissionPolicyBinding": forbidden}[r.Key.Kind]
				})
			}},
			want:     list(`^not checked: admission and references, as far as .* could not be read: ValidatingAdmissionPolicyBinding objects$`),
			twin:     func(s *scene) { s.server = nil },
			twinWant: list(`^error: .*denies it`),
		},
	})
}

func TestLimitRange(t *testing.T) {
	limits := Manifest("v1", "LimitRange", "limits", "spec: {limits: [{type: Container, max: {cpu: 1} }]}")
	web := deployment("web", "resources: {limits: {cpu: 2} }")
	fails := list(`^error: .*its pods will be refused: LimitRange shop/limits refuses it: .*maximum cpu.* \[limitRange\]$`)
	runRows(t, map[string]row{
		"a container above the maximum": {
			scene: scene{chart: list(web), cluster: list(limits)}, want: fails,
			twin: withChart(deployment("web", "resources: {limits: {cpu: 1} }")),
		},
		"a limit that the update deletes afterwards": {
			scene: scene{deployed: list(limits), chart: list(web)},
			want:  list(`^warning: .*unless what the chart writes after it changes that`),
			twin:  withChart(limits, web), twinWant: fails,
		},
		"a limit that an earlier hook may delete": {
			scene: scene{chart: append(grant("delete", "limitranges"), web), cluster: list(limits)},
			want:  list(`^warning: .*unless the hook Job shop/run-helper changes or deletes LimitRange shop/limits first`),
			twin:  withChart(append(grant("get", "limitranges"), web)...), twinWant: fails,
		},
		"offline, an update may make no pods": {
			scene: scene{offline: true, deployed: list(web), chart: list(WithMetadata(web, "labels: {a: b}")), dependency: list(limits)},
			want:  list(`^warning: .*unless this update makes none.* \[limitRange\]$`),
			twin:  func(s *scene) { s.deployed = nil }, twinWant: fails,
		},
	})
}

func TestQuota(t *testing.T) {
	budget := func(used string) string {
		return Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {requests.cpu: 2} }, status: {hard: {requests.cpu: 2}, used: {requests.cpu: "+used+"} }")
	}
	web := func(replicas, cpu string) string {
		return scaled(deployment("web", "resources: {requests: {cpu: "+cpu+"} }"), replicas)
	}
	runRows(t, map[string]row{
		"a pod that can never fit": {
			scene: scene{chart: list(web("1", "3")), cluster: list(budget("0"))},
			want:  list(`^error: .*it can never fit ResourceQuota shop/budget.* \[quota\]$`),
			twin:  withChart(web("1", "2")),
		},
		"what depends on usage is a warning": {
			scene: scene{chart: list(web("3", "1")), cluster: list(budget("0"))},
			want:  list(`^warning: ResourceQuota shop/budget: it has too little left for Deployment shop/web.*requests.cpu 3 of 2 \[quota\]$`),
			twin:  withChart(web("2", "1")),
		},
		"a rolling update needs room for one pod more": {
			scene: scene{deployed: list(web("2", "1")), chart: list(web("2", "900m")), cluster: list(budget("2"))},
			want:  list(`^warning: .*requests.cpu 2900m of 2 \[quota\]$`),
			twin:  withChart(strings.Replace(web("2", "900m"), "selector:", "strategy: {type: Recreate}, selector:", 1)),
		},
	})
}

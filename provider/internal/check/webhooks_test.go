package check

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var byWebhook = &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: http.StatusForbidden, Message: "the gate says no"}}

// refusingPods answers the dry run of each pod whose request has some text.
func refusingPods(text string, err error) func(*clustertest.Server) {
	return func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.DryRun && r.Key.GroupKind == object.Pod && strings.Contains(string(r.Body), text) {
				return err
			}
			return nil
		})
	}
}

func withServer(server func(*clustertest.Server)) func(*scene) {
	return func(s *scene) { s.server = server }
}

func inUpdate(s *scene) { s.update = true }

const webhooksNotChecked = `^not checked: what the admission webhooks of gate`

func TestAPodThatAWebhookWouldHardlyCure(t *testing.T) {
	web := deployment("web", privileged)
	mutating := webhook("Mutating", "pods")
	managed := list(baseline, mutating, webhook("Validating", "pods"))
	preview := scene{chart: list(web), cluster: managed, server: refusingPods("", forbidden)}
	update := preview
	update.update = true
	confirmed := list(`^error: .*its pods will be refused: the server refuses a dry run: .*not today \[podSecurity\]$`)
	presumed := `^error: .*privileged=true\) \[podSecurity\]$`
	doubted := `^warning: .*privileged=true\) \(unless .*\) \[podSecurity\]$`
	runRows(t, map[string]row{
		"a preview asks the server before it fails": {scene: preview, want: confirmed, twin: withServer(nil)},
		"so does an update":                         {scene: update, want: confirmed, twin: withServer(nil)},
		"without the right to ask, both fail": {
			scene: scene{chart: list(web), cluster: managed, server: denying("create pods")}, want: list(presumed, webhooksNotChecked),
			twin: inUpdate, twinWant: list(presumed, webhooksNotChecked),
		},
		"and where webhooks can't be read either": {
			scene: scene{update: true, chart: list(web), cluster: list(baseline), server: func(s *clustertest.Server) {
				s.Deny("create pods")
				s.Intercept(func(r clustertest.Request) error {
					if r.Key.GroupKind == object.MutatingWebhook {
						return forbidden
					}
					return nil
				})
			}},
			want: list(presumed, `could not be read`), twin: withChart(deployment("web", "")), twinWant: list(`could not be read`),
		},
		"the chart labels the namespace": {
			scene: scene{update: true, chart: list(baseline, web), deployed: list(namespace("")), cluster: list(mutating)}, want: list(presumed),
			twin: withChart(baseline, deployment("web", "")),
		},
		"offline too": {
			scene: scene{offline: true, chart: list(web), dependency: managed}, want: list(presumed, webhooksNotChecked),
			twin: withChart(deployment("web", "")), twinWant: list(webhooksNotChecked),
		},
		"a webhook with side effects allows no dry run": {
			scene: update, want: confirmed, twinWant: list(presumed, webhooksNotChecked),
			twin: withCluster(baseline, strings.Replace(mutating, "sideEffects: None", "sideEffects: Some", 1)),
		},
		"the chart's own webhook is not there to be asked": {
			scene: scene{chart: list(web, mutating), cluster: list(baseline), server: update.server}, want: list(presumed),
			twin: inUpdate, twinWant: list(presumed),
		},
		"the chart's account, its hooks and a quota change nothing": {
			scene: scene{
				update: true, server: refusingPods("privileged", forbidden),
				chart:   append(grant("get", "secrets"), Manifest("v1", "ServiceAccount", "web", ""), inPod(web, "serviceAccountName: web")),
				cluster: append(list(Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {pods: 9} }")), managed...),
			},
			want: confirmed,
			twin: withServer(nil),
		},
		"a namespace that has no account yet refuses every pod": {
			scene: update, want: confirmed, twinWant: list(presumed, webhooksNotChecked),
			twin: withServer(func(s *clustertest.Server) {
				update.server(s)
				s.Remove(object.Key{GroupKind: object.ServiceAccount, Namespace: "shop", Name: "default"})
			}),
		},
		"a webhook that refuses us any pod confirms nothing": {
			scene: update, want: confirmed, twin: withServer(refusingPods("", byWebhook)), twinWant: list(doubted),
		},
		"nor for a preview": {scene: preview, want: confirmed, twin: withServer(refusingPods("", byWebhook)), twinWant: list(doubted)},
	})
}

func TestAPodThatAWebhookMayOverrule(t *testing.T) {
	mutating := webhook("Mutating", "pods")
	full := Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {pods: 9} }, status: {hard: {pods: 9}, used: {pods: 9} }")
	preview := scene{chart: list(deployment("web", "securityContext: {runAsUser: 0}")), cluster: list(restricted, mutating), server: refusingPods("", forbidden)}
	update := preview
	update.update = true
	confirmed := list(`^error: .*the server refuses a dry run: .* \[podSecurity\]$`)
	doubted := `^warning: .*\(unless MutatingWebhookConfiguration gate changes that\) \[podSecurity\]$`
	runRows(t, map[string]row{
		"an update that can't ask tries": {scene: update, want: confirmed, twin: withServer(denying("create pods")), twinWant: list(doubted, webhooksNotChecked)},
		"old pods may fill a quota":      {scene: preview, want: confirmed, twin: withCluster(restricted, mutating, full), twinWant: list(`too little left`, doubted)},
		"the webhook may act for a controller alone": {
			scene: update, want: confirmed, twin: withCluster(restricted, notForCI(mutating)), twinWant: list(doubted),
		},
	})
}

func notForCI(webhook string) string {
	return strings.Replace(webhook, "rules:", `matchConditions: [{name: a, expression: "request.userInfo.username != 'ci'"}], rules:`, 1)
}

func TestAMirrorMayCureAnInitContainersImage(t *testing.T) {
	rule := policy("CREATE", "pods", "!has(object.spec.initContainers) || object.spec.initContainers.all(c, c.image.startsWith('mirror/'))")
	web := inPod(deployment("web", ""), "initContainers: [{name: setup, image: busybox}]")
	runRows(t, map[string]row{
		"without the right to ask": {
			scene: scene{chart: list(web), cluster: rule, server: denying("create pods")}, want: list(`^error: .*\[admissionPolicy\]$`),
			twin: withCluster(append(list(webhook("Mutating", "pods")), rule...)...), twinWant: list(`^warning: .*\(unless Mutating`, webhooksNotChecked),
		},
	})
}

func TestEachPodTakesOneRequest(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	s := scene{update: true, cluster: list(webhook("Validating", "pods"), Manifest("v1", "ServiceAccount", "web", "")), server: func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.Key.GroupKind == object.Pod || r.Key.GroupKind == object.ServiceAccount {
				requests.Add(1)
			}
			return nil
		})
	}}
	const workloads = 50
	for i := range workloads {
		s.chart = append(s.chart, inPod(deployment(fmt.Sprint("web-", i), ""), "serviceAccountName: web"))
	}
	assert.Empty(t, s.outcome(t))
	assert.EqualValues(t, workloads+1, requests.Load(), "and one for their account")
}

func TestAPodThatAWebhookMayCure(t *testing.T) {
	mutating := webhook("Mutating", "pods")
	roomy := Manifest("v1", "ResourceQuota", "budget", "spec: {hard: {pods: 9} }, status: {hard: {pods: 9}, used: {pods: 1} }")
	update := scene{update: true, chart: list(deployment("web", "")), cluster: list(restricted, mutating, roomy), server: refusingPods("", forbidden)}
	confirmed := list(`^error: .*the server refuses a dry run: .* \[podSecurity\]$`)
	doubted := `^warning: .*\(unless MutatingWebhookConfiguration gate changes that\) \[podSecurity\]$`
	runRows(t, map[string]row{
		"only an update asks": {scene: update, want: confirmed, twin: func(s *scene) { s.update = false }, twinWant: list(doubted, webhooksNotChecked)},
		"the webhook may act for a controller alone": {
			scene: update, want: confirmed, twinWant: list(doubted),
			twin: withCluster(restricted, notForCI(mutating)),
		},
		"a full quota may be what refuses": {
			scene: update, want: confirmed, twinWant: list(`too little left`, doubted),
			twin: withCluster(restricted, mutating, strings.Replace(roomy, "pods: 1", "pods: 9", 1)),
		},
	})
}

func TestAPodThatOnlyAWebhookRefuses(t *testing.T) {
	web := deployment("web", "tty: true, envFrom: [{secretRef: {name: login} }]")
	update := scene{update: true, chart: list(web), cluster: list(webhook("Validating", "pods")), server: refusingPods("tty", byWebhook)}
	fails := list(`^error: .*its pods will be refused: the server refuses a dry run: the gate says no \[serverDryRun\]$`)
	doubted := func(condition string) []string { return list(`^warning: .*the gate says no \(unless ` + condition) }
	runRows(t, map[string]row{
		"no webhook, no question":           {scene: update, want: fails, twin: withCluster()},
		"nor about pods that nobody awaits": {scene: update, want: fails, twin: withRelease(func(r *Release) { r.Waits.SkipAwait = true }), twinWant: list(webhooksNotChecked)},
		"for its image":                     {scene: update, want: fails, twin: withServer(refusingPods(`"image":"app"`, byWebhook)), twinWant: fails},
		"it may go by who asks":             {scene: update, want: fails, twin: withServer(refusingPods("", byWebhook)), twinWant: doubted("it treats the real one otherwise")},
		"or by what is yet to be written":   {scene: update, want: fails, twin: withChart(web, Manifest("v1", "Secret", "login", "")), twinWant: doubted("Secret shop/login")},
	})
}

package apply

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

// webhook is asked about Widgets, and is served by web.
func webhook(failurePolicy string) object.Object {
	return manifest("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration check", `webhooks: [{name: check, failurePolicy: `+failurePolicy+`,
		clientConfig: {service: {namespace: ns, name: web}}, rules: [{apiGroups: [example.com], operations: [CREATE], resources: [widgets]}]}]`)
}

// policyIs refuses a Widget unless the stored webhook has a failure policy.
func policyIs(want string) script {
	return func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.String() == "create Widget ns/widget" && object.Items(s.Get(webhook("").Key()).Object, "webhooks")[0]["failurePolicy"] != want {
				return forbidden
			}
			return nil
		})
	}
}

func TestAStageWaitsForTheChartsOwnWebhook(t *testing.T) {
	service := manifest("v1 Service ns/web", "spec: {selector: {app: web}}")
	operator := objects(service, web, webhook("Fail"))
	chart := objects(service, web, webhook("Fail"), widget)
	const configuration = " ValidatingWebhookConfiguration check"
	installed := func(more ...string) []string {
		return append([]string{"create Service web", "create Deployment web", "create" + configuration}, more...)
	}
	comesUp := later(all(never(), storing(app.Stamp(web))))
	skips := ready.Policy{SkipAwait: true}
	run(t, map[string]scenario{
		"which comes up": {
			others: objects(crd), manifest: chart, before: never("web"), meanwhile: all(comesUp, policyIs("Fail")), writes: installed("create Widget widget"), said: "^$",
		},
		"an install then relaxes one that doesn't, for that stage": {
			others: objects(crd), manifest: chart, before: never("web"), meanwhile: policyIs("Ignore"), waits: skips,
			writes: installed("patch"+configuration, "create Widget widget", "patch"+configuration),
			said:   "warning: applying the custom resources behind the chart's webhooks anyway.*not ready after 15s",
			check:  has(webhook("Fail"), webhook("Fail").Object["webhooks"], "webhooks"),
		},
		"and restores it after a failure too": {
			others: objects(crd), manifest: chart, before: never("web"), meanwhile: policyIs("Fail"), waits: skips,
			writes: installed("patch"+configuration, "patch"+configuration), err: "applying Widget ns/widget",
		},
		"an upgrade never relaxes it": {
			others: objects(crd), history: deployed(operator), manifest: chart, waits: skips,
			before: all(dropping("web", "status"), storing(app.Stamp(web))), writes: []string{"create Widget widget"}, said: "anyway",
		},
		"skipAwait doesn't wait for one that ignores failures": {
			others: objects(crd), manifest: objects(service, web, webhook("Ignore"), widget), before: never("web"), waits: skips,
			writes: installed("create Widget widget"), said: "^$",
		},
	})
}

func TestAStageWaitsForWhatItDependsOn(t *testing.T) {
	needing := func(reference string) object.Object { return annotated(config, order.DependsOn, reference) }
	afterWeb, afterSecret := needing("apps/namespaces/ns/Deployment/web"), needing("/namespaces/ns/Secret/secret")
	prepare := job("prepare", "")
	run(t, map[string]scenario{
		"that is ready":    {manifest: objects(afterWeb, web), writes: []string{"create Deployment web", "create ConfigMap config"}},
		"that is never so": {manifest: objects(afterWeb, web), before: never("web"), writes: []string{"create Deployment web"}, err: "web is not ready"},
		"unless skipAwait is set": {
			manifest: objects(afterWeb, web), before: never("web"), waits: ready.Policy{SkipAwait: true},
			writes: []string{"create Deployment web", "create ConfigMap config"},
		},
		"a Job that is deleted before it finishes": {
			manifest: objects(needing("batch/namespaces/ns/Job/prepare"), prepare), before: never("prepare"), meanwhile: later(removing(prepare)),
			writes: []string{"create Job prepare"}, err: "Job ns/prepare.*deleted",
		},
		"from outside the release": {
			manifest: objects(afterSecret), meanwhile: later(storing(secret)), writes: []string{"create ConfigMap config"}, said: "^$",
		},
		"for half of the timeout": {
			manifest: objects(afterSecret), writes: []string{"create ConfigMap config"}, said: "warning: going on without Secret ns/secret",
		},
	})
}

func TestInstancesWaitForTheirCRD(t *testing.T) {
	const created = "create CustomResourceDefinition widgets.example.com"
	reporting := func(condition string) script {
		return controlling(func(o *unstructured.Unstructured) { clustertest.SetCondition(o, condition, "False") }, crd.GetName())
	}
	established := later(all(never(), storing(app.Stamp(crd))))
	idle := manifest("apiextensions.k8s.io/v1 CustomResourceDefinition gadgets.example.com",
		"spec: {group: example.com, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true}]}")
	reads := map[string]int{}
	countingReads := func(s *clustertest.Server) {
		var mu sync.Mutex
		s.Intercept(func(r clustertest.Request) error {
			mu.Lock()
			defer mu.Unlock()
			if r.Verb == "get" && s.Get(r.Key) != nil {
				reads[r.Key.Name]++
			}
			return nil
		})
	}
	older := annotated(annotated(crd, "helmchain/chart", "app"), "helmchain/digest", "older")
	run(t, map[string]scenario{
		"that of crds/ is created before those that have none": {
			crds: objects(idle, crd), manifest: objects(widget),
			writes: []string{created, "create CustomResourceDefinition gadgets.example.com", "create Widget widget"},
		},
		"the rest of crds/ is created while the server works on it": {
			crds: objects(idle, crd), manifest: objects(widget), before: never(crd.GetName()), err: "doesn't serve example.com/v1/Widget",
			writes: []string{created, "create CustomResourceDefinition gadgets.example.com"},
		},
		"that is read ever less often, and one that is served not at all": {
			manifest: objects(crd, idle), before: all(never(crd.GetName()), countingReads), err: "doesn't serve example.com/v1/Widget",
			writes: []string{"create CustomResourceDefinition gadgets.example.com + " + created},
			check: func(t *testing.T, _ *clustertest.Server, _ *Applier) {
				assert.Equal(t, map[string]int{crd.GetName(): 4}, reads, "after 3, 6, 12 and 24 s")
			},
		},
		"that takes a while": {
			manifest: objects(crd, widget), before: never(crd.GetName()), meanwhile: established, writes: []string{created, "create Widget widget"},
		},
		"whose names are taken": {
			manifest: objects(crd, config), before: reporting("NamesAccepted"), writes: []string{created}, err: "can't be established: the test says so",
		},
		"that is put off, while all else goes on": {
			manifest: objects(crd, web, widget), before: reporting("Established"),
			writes: []string{created, "create Deployment web"}, err: "(?s)doesn't serve example.com/v1.*is not established: the test says so",
		},
		"that is put off until later": {
			manifest: objects(crd, web, widget), before: reporting("Established"), meanwhile: established,
			writes: []string{created, "create Deployment web", "create Widget widget"},
		},
		"an older one of crds/ will do if it may not be changed": {
			others: objects(older), crds: objects(crd), manifest: objects(widget),
			before: failing("patch CustomResourceDefinition widgets.example.com", clustertest.Always, forbidden),
			writes: []string{"create Widget widget"}, said: "warning: leaving CustomResourceDefinition widgets.example.com as it is",
		},
		"a missing one won't": {crds: objects(crd), before: failing(created, 1, forbidden), err: "no right"},
	})
}

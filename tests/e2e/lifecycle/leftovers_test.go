package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/finalizer"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func claimWithHook(name string) []string {
	return []string{e2e.Claim(name), e2e.Mounting(e2e.Job(name, "{helm.sh/hook: post-install}", ""), name)}
}

func TestWhatHooksLeftBehindHoldsUpNeitherAPruneNorADestroy(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	finalizer.Start(t, k, finalizer.Options{Resource: widgets(group), RunsAs: "controller"})
	s.Chart("app", templates(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Deployment("controller", ""),
		annotated(e2e.Widget(group, "hooked", "{targetRef: {name: controller}}"), "helm.sh/hook: post-install"),
		e2e.Documents(claimWithHook("stays")...), when("not .Values.lean", claimWithHook("goes")...)))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 90, namespace: "+k.Namespace))
	s.Must(up...)
	k.WaitFor("widgets."+group, "hooked", finalized)

	s.Resources(stack.Chart("app", "chart: ./app, timeout: 90, values: {lean: true}, namespace: "+k.Namespace))
	s.AllowDataLoss(k.Namespace + "/PersistentVolumeClaim/goes")
	s.Must(up...)
	assert.Nil(t, k.Get("PersistentVolumeClaim", "goes"))
	assert.NotNil(t, k.Get("Job", "stays"))

	s.Must(destroy...)
	assert.Empty(t, k.List("PersistentVolumeClaim", ""))
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+group))
}

func TestDestroyRemovesObjectsWhoseRecordsWereDeleted(t *testing.T) {
	k, s := shared.New(t)
	group := e2e.Group(k)
	exported := e2e.ConfigMap("exported\n  uid: 0b9c6f0e-0000-4000-8000-000000000000\n  resourceVersion: '7'", "{}")
	s.Chart("app", templates(exported, e2e.WidgetCRD(group, e2e.AnySpec), annotated(e2e.ConfigMap("kept", "{}"), "helm.sh/resource-policy: Keep")))
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	s.Must(up...)
	require.NotNil(t, k.Get("ConfigMap", "exported"))
	k.Delete("Secret", "sh.helm.release.v1.app.v1")

	s.Must(destroy...)
	assert.Nil(t, k.Get("ConfigMap", "exported"))
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+group))
	assert.NotNil(t, k.Get("ConfigMap", "kept"))
}

func TestDestroyTakesItsSettingsFromAnUpdateThatFailed(t *testing.T) {
	k, s := shared.New(t)
	s.Chart("app", templates(e2e.Job("broken", "{}", "fail"), hook("pre-delete", "fail")))
	s.Resources(stack.Chart("app", "chart: ./app, waitForJobs: true, namespace: "+k.Namespace))
	s.Fails(up...)
	assert.Contains(t, s.Fails(destroy...), "pre-delete hook")

	s.Resources(stack.Chart("app", "chart: ./app, waitForJobs: true, disableHooks: true, namespace: "+k.Namespace))
	s.Fails(up...)
	s.Must(destroy...)
	assert.Empty(t, k.List("Job", ""))
}

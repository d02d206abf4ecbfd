package moving

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestObjectsOfAnyKindMoveBetweenCRDsAndTemplates(t *testing.T) {
	k, s := start(t)
	moving := e2e.Documents(e2e.WidgetCRD(e2e.Group(k), e2e.AnySpec), e2e.ConfigMap("moved", "{}"), e2e.Claim("data"))
	uids := func() []types.UID {
		return []types.UID{uid(t, k, "ConfigMap", "moved"), uid(t, k, "PersistentVolumeClaim", "data"), uid(t, k, "CustomResourceDefinition", "widgets."+e2e.Group(k))}
	}
	s.Chart("folder/app", map[string]string{"crds/all.yaml": moving, "templates/all.yaml": settings})
	s.Templates("templated/app", settings, moving)
	s.Templates("stranger", e2e.ConfigMap("moved", "{}"))
	s.Resources(stack.Chart("app", "chart: ./folder/app"))
	s.Up("--skip-preview")
	before := uids()

	s.Resources(stack.Chart("app", "chart: ./folder/app"), stack.Chart("stranger", "chart: ./stranger"))
	assert.Contains(t, s.Fails("preview"), "set takeOwnership")
	for _, chart := range []string{"templated", "folder", "templated"} {
		s.Resources(stack.Chart("app", "chart: ./"+chart+"/app"))
		s.Up("--skip-preview")
		assert.Equal(t, before, uids(), chart)
	}
	s.Templates("templated/app", settings)
	assert.Contains(t, s.Fails("up", "--skip-preview"), "would delete data", "the claim is the manifest's now")
	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("ConfigMap", "moved"))
}

func configMaps(names ...string) string {
	for i, name := range names {
		names[i] = e2e.ConfigMap(name, "{}")
	}
	return e2e.Documents(names...)
}

func TestAnAdoptedObjectOutlivesItsOwner(t *testing.T) {
	k, s := start(t)
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"
	owners := func(kind, name string) string {
		return cluster.Field(k.Get(kind, name), ".metadata.ownerReferences[*].name")
	}
	// The garbage collector acts at once only on the kinds that it has discovered, so ConfigMaps stand in for Canaries.
	s.Templates("app", e2e.When("not .Values.next", configMaps("canary")), configMaps("stays"),
		e2e.When(".Values.next", service, configMaps("grandchild", "of-stays", "of-outside", "of-leaving", "contested")))
	s.Templates("leaving", configMaps("leaving"))
	s.Resources(stack.Chart("app", "chart: ./app"), stack.Chart("leaving", "chart: ./leaving"))
	s.Up("--skip-preview")
	k.Apply(e2e.Documents(service, configMaps("outside", "primary", "grandchild", "of-stays", "of-outside", "of-leaving", "contested")))
	k.Own("ConfigMap", "canary", "Service", "web")
	for name, owner := range map[string]string{
		"primary": "canary", "grandchild": "primary", "contested": "canary", "of-stays": "stays", "of-outside": "outside", "of-leaving": "leaving",
	} {
		k.Own("ConfigMap", owner, "ConfigMap", name)
	}
	uids := func() []types.UID {
		return []types.UID{uid(t, k, "Service", "web"), uid(t, k, "ConfigMap", "grandchild"), uid(t, k, "ConfigMap", "of-leaving")}
	}
	before := uids()

	// A controller takes one of them back at the last moment.
	proxy := faultproxy.New(t, k.Cluster)
	takeBack := sync.OnceFunc(func() { k.Own("ConfigMap", "canary", "ConfigMap", "contested") })
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.Path, "/canary") {
			takeBack()
		}
		return faultproxy.None
	})
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
	s.Resources(stack.Chart("app", "chart: ./app, takeOwnership: true, values: {next: true}"))
	assert.Contains(t, s.Preview(), "Service "+k.Namespace+"/web stays, and is no longer owned by ConfigMap canary")
	assert.Equal(t, "canary", owners("Service", "web"))
	s.Up("--skip-preview")

	k.WaitFor("ConfigMap", "primary", cluster.Gone)
	assert.Nil(t, k.Get("ConfigMap", "leaving"))
	assert.Equal(t, before, uids())
	assert.NotNil(t, k.Get("ConfigMap", "contested"))
	assert.Empty(t, owners("Service", "web"))
	for name, want := range map[string]string{"grandchild": "", "contested": "", "of-leaving": "", "of-stays": "stays", "of-outside": "outside"} {
		assert.Equal(t, want, owners("ConfigMap", name), name)
	}
}

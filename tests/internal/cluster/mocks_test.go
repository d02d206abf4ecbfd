package cluster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/finalizer"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

// The mocks are tested here, together, so that they share one cluster.
func TestMocks(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, cluster.Options{})
	t.Run("WebhookAnswersOnlyOnceStarted", func(t *testing.T) { testWebhook(t, c.For(t)) })
	t.Run("FinalizerNeedsItsTarget", func(t *testing.T) { testFinalizer(t, c.For(t)) })
	t.Run("ProxyInjectsFaults", func(t *testing.T) { testProxy(t, c.For(t)) })
}

func testWebhook(t *testing.T, k *cluster.Kube) {
	hook := webhook.New(t, k, "hook")
	k.Apply(`
apiVersion: v1
kind: Service
metadata: {name: hook}
spec: {ports: [{port: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hook}
webhooks:
- name: hook.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
  clientConfig: ` + hook.ClientConfig())
	create := func() (*corev1.Secret, error) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
		return k.Client.CoreV1().Secrets(k.Namespace).Create(t.Context(), secret, metav1.CreateOptions{})
	}
	k.Eventually("the webhook to be missed", func() bool {
		_, err := create()
		return err != nil && strings.Contains(err.Error(), "connection refused")
	})

	hook.Start()
	hook.Decide(func(webhook.Review) webhook.Verdict {
		return webhook.Verdict{Patch: `[{"op": "add", "path": "/metadata/labels", "value": {"seen": "yes"}}]`}
	})
	secret, err := create()
	require.NoError(t, err)
	assert.Equal(t, "yes", secret.Labels["seen"])

	hook.Decide(func(webhook.Review) webhook.Verdict { return webhook.Verdict{Deny: "not today"} })
	_, err = create()
	require.ErrorContains(t, err, "not today")
	assert.Len(t, hook.Reviews(), 2)
}

func testFinalizer(t *testing.T, k *cluster.Kube) {
	const kind = "canaries.example.com"
	finalizer.Start(t, k, finalizer.Options{
		Resource: schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "canaries"},
	})
	k.Apply(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: canaries.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Canary, plural: canaries}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
{apiVersion: example.com/v1, kind: Canary, metadata: {name: orphan}, spec: {targetRef: {name: absent}}}
---
{apiVersion: example.com/v1, kind: Canary, metadata: {name: web}, spec: {targetRef: {name: web}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}`)
	for _, name := range []string{"orphan", "web"} {
		k.WaitFor(kind, name, cluster.Has(".metadata.finalizers[0]", finalizer.Name))
		k.Delete(kind, name)
	}
	k.WaitFor(kind, "web", cluster.Gone)
	assert.True(t, cluster.Terminating(k.Get(kind, "orphan")))

	k.Patch(kind, "orphan", "kubectl-edit", "{spec: {targetRef: {name: web}}}")
	k.WaitFor(kind, "orphan", cluster.Gone)
}

func testProxy(t *testing.T, k *cluster.Kube) {
	proxy := faultproxy.New(t, k.Cluster)
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(proxy.Kubeconfig))
	require.NoError(t, err)
	configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(k.Namespace)
	create := func(name string, fault faultproxy.Fault) error {
		proxy.AtWrite(proxy.Counts().Writes+1, fault, func() {})
		_, err := configMaps.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		return err
	}

	require.NoError(t, create("retried", faultproxy.Throttle))
	assert.True(t, apierrors.IsInternalError(create("refused", faultproxy.ServerError)))
	require.Error(t, create("lost", faultproxy.DropBefore))
	assert.Nil(t, k.Get("ConfigMap", "lost"))
	require.Error(t, create("landed", faultproxy.DropAfter))
	assert.NotNil(t, k.Get("ConfigMap", "landed"))

	proxy.Inject(faultproxy.Faults{Seed: 1, Rate: 1, Kinds: []faultproxy.Fault{faultproxy.CutWatch}})
	watcher, err := configMaps.Watch(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	k.Eventually("the watch to be cut", func() bool {
		select {
		case _, open := <-watcher.ResultChan():
			return !open
		default:
			return false
		}
	})
	assert.Positive(t, proxy.Counts().Faults[faultproxy.CutWatch])
}

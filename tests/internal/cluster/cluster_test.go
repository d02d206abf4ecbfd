package cluster_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

const waitingReason = ".status.containerStatuses[0].state.waiting.reason"

func pod(name, restartPolicy, script string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata:
  name: %s
  annotations: {test.helmchain.dev/pod: %s, test.helmchain.dev/log: "one\ntwo"}
spec: {restartPolicy: %s, containers: [{name: main, image: app}]}`, name, script, restartPolicy)
}

func TestCluster(t *testing.T) {
	t.Parallel()
	began := time.Now()
	c := cluster.New(t, cluster.Options{})
	t.Log("started in", time.Since(began))

	t.Run("AnotherVersionThanTheOneAskedForIsNoticed", func(t *testing.T) {
		reported, err := c.Client.Discovery().ServerVersion()
		require.NoError(t, err)
		minor := reported.Major + "." + reported.Minor
		assert.NoError(t, c.CheckVersion(minor))
		assert.ErrorContains(t, c.CheckVersion(minor[:len(minor)-1]), "reports "+reported.GitVersion)
	})

	t.Run("WorkloadsBecomeReadyAndVanish", func(t *testing.T) {
		k := c.For(t)
		k.Apply(`
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      initContainers: [{name: init, image: app}, {name: sidecar, image: app, restartPolicy: Always}]
      containers: [{name: main, image: app}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  template:
    spec: {restartPolicy: OnFailure, containers: [{name: main, image: app}]}
---
apiVersion: v1
kind: Service
metadata: {name: agent}
spec: {type: LoadBalancer, selector: {app: agent}, ports: [{port: 80}]}`)
		k.WaitFor("DaemonSet", "agent", cluster.Has(".status.numberReady", "3"))
		k.WaitFor("Job", "once", cluster.Is("Complete"))
		k.WaitFor("Endpoints", "agent", cluster.Has(".subsets[0].addresses[0].ip", "10.240.0.1"))
		address := cluster.Field(k.Get("Service", "agent"), ".spec.clusterIP")
		k.WaitFor("Service", "agent", cluster.Has(".status.loadBalancer.ingress[0].ip", address))
		k.Delete("DaemonSet", "agent")
		k.Eventually("the pods to go", func() bool { return len(k.List("Pod", "app=agent")) == 0 })
	})

	t.Run("PodsFollowTheirScripts", func(t *testing.T) {
		k := c.For(t)
		k.Apply(pod("held", "Never", "held"))
		k.Apply(pod("slow", "Always", "1s"))
		k.Apply(pod("fail", "Never", "fail"))
		k.Apply(pod("crash", "Always", "crash-loop"))
		k.Apply(pod("pull", "Always", "image-pull"))
		k.WaitFor("Pod", "slow", cluster.Is("Ready"))
		k.WaitFor("Pod", "fail", cluster.Has(".status.phase", "Failed"))
		k.WaitFor("Pod", "crash", cluster.Has(waitingReason, "CrashLoopBackOff"))
		k.WaitFor("Pod", "pull", cluster.Has(waitingReason, "ImagePullBackOff"))
		k.WaitFor("Pod", "held", cluster.Has(".status.phase", "Running"))
		assert.Contains(t, fmt.Sprint(k.List("Event", "")), "manifest unknown")

		options := &corev1.PodLogOptions{Previous: true, TailLines: new(int64(1))}
		log, err := c.Client.CoreV1().Pods(k.Namespace).GetLogs("crash", options).DoRaw(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "two\n", string(log))

		c.Release(k.Namespace, "")
		k.WaitFor("Pod", "held", cluster.Has(".status.phase", "Succeeded"))
		k.WaitFor("Pod", "crash", cluster.Is("Ready"))
	})

	t.Run("LateClaimBindsOnlyForAPod", func(t *testing.T) {
		k := c.For(t)
		const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
  spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
		k.Apply(fmt.Sprintf(claim, "late", cluster.LateStorageClass))
		k.Apply(fmt.Sprintf(claim, "early", "null"))
		early := k.WaitFor("PersistentVolumeClaim", "early", cluster.Has(".status.phase", "Bound"))
		assert.Equal(t, "Pending", cluster.Field(k.Get("PersistentVolumeClaim", "late"), ".status.phase"))
		k.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {containers: [{name: main, image: app}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]}}`)
		k.WaitFor("Pod", "user", cluster.Is("Ready"))
		k.Delete("PersistentVolumeClaim", "early")
		k.WaitFor("PersistentVolume", cluster.Field(early, ".spec.volumeName"), cluster.Gone)
	})

	t.Run("ViewerIsLimitedAndAudited", func(t *testing.T) {
		k := c.For(t)
		kubeconfig, user := k.Account("view", false)
		config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
		require.NoError(t, err)
		core := kubernetes.NewForConfigOrDie(config).CoreV1()
		k.Eventually("the role to apply", func() bool {
			_, err := core.Pods(k.Namespace).List(t.Context(), metav1.ListOptions{})
			return err == nil
		})
		assert.False(t, slices.ContainsFunc(k.Requests(user), cluster.Request.IsWrite))
		assert.True(t, apierrors.IsForbidden(core.Pods(k.Namespace).Delete(t.Context(), "any", metav1.DeleteOptions{})))
		k.Eventually("the write to be audited", func() bool {
			return slices.ContainsFunc(k.Requests(user), cluster.Request.IsWrite)
		})
	})
}

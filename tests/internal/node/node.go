// Package node runs a package's tests against a node whose pods run: a real kubelet, containerd and kube-proxy, joined
// to the control plane of package cluster. The node has Linux namespaces of its own, and the tests run in its network,
// which has no route out. It has no DNS and enforces no resource limits.
package node

import (
	"context"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// The network that files/init.sh sets up.
const (
	address  = "10.244.0.1"
	services = "10.96.0.0/16"
)

const (
	// dirVariable names the node's folder to the process that runs the tests.
	dirVariable = "HELMCHAIN_NODE_DIR"
	logFile     = "node.log"
)

var (
	dir    = os.Getenv(dirVariable)
	shared *cluster.Cluster
)

// Main is the TestMain of a package whose tests share a node.
func Main(m *testing.M) {
	flag.Parse()
	var err error
	switch {
	case testing.Short():
		return
	case dir == "":
		err = runBesideNode()
	default:
		err = runTests(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runTests leaves the tests' verdict in m, which is the exit code when TestMain returns.
func runTests(m *testing.M) (err error) {
	if shared, err = start(context.Background()); err != nil {
		return fmt.Errorf("%w\nThe end of the node's log:\n%s", err, endOfLog(dir))
	}
	defer shared.Stop()
	m.Run()
	return nil
}

func start(ctx context.Context) (*cluster.Cluster, error) {
	// containerd starts once the network is set up.
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, cluster.WaitTimeout, true, func(context.Context) (bool, error) {
		_, err := os.Stat(socket())
		return err == nil, nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for containerd: %w", err)
	}
	if err := load(nil, Image, NextImage); err != nil {
		return nil, err
	}
	if err := serveNotes(); err != nil {
		return nil, err
	}
	return cluster.Start(ctx, cluster.Options{
		RealNode: &cluster.RealNode{Address: address, Services: netip.MustParsePrefix(services), Join: join},
	})
}

// join puts the kubeconfig, whole, where init.sh waits for it.
func join(kubeconfig string) error {
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path+".partial", []byte(kubeconfig), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}

func socket() string { return filepath.Join(dir, "containerd.sock") }

func endOfLog(dir string) string {
	log, _ := os.ReadFile(filepath.Join(dir, logFile))
	return string(log[max(0, len(log)-6000):])
}

// New marks a test as parallel, and gives it a new namespace and an empty stack that is signed in to it.
// When the test ends its pods are deleted, and if it has failed its events and notes are logged.
func New(t *testing.T) (*cluster.Kube, *stack.Stack) {
	t.Helper()
	t.Parallel()
	k := shared.For(t)
	t.Cleanup(func() {
		if t.Failed() {
			logHistory(t, k)
		}
		k.Delete("Namespace", k.Namespace)
	})
	s := stack.New(t, shared, stack.Options{})
	s.SignIn(k)
	return k, s
}

func logHistory(t *testing.T, k *cluster.Kube) {
	events, err := k.Client.CoreV1().Events(k.Namespace).List(context.Background(), metav1.ListOptions{})
	if !assert.NoError(t, err) {
		return
	}
	for _, e := range events.Items {
		t.Logf("%s %s %s: %s", e.CreationTimestamp.Format(time.TimeOnly), e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Message)
	}
	t.Logf("notes: %q", Notes(k))
}

// Log returns what a pod of one container has printed.
func Log(t testing.TB, k *cluster.Kube, pod string) string {
	t.Helper()
	log, err := k.Client.CoreV1().Pods(k.Namespace).GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(t.Context())
	require.NoError(t, err)
	return string(log)
}

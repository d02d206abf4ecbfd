package cluster

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

//go:embed stages.yaml
var stages string

func (c *Cluster) startNodes(ctx context.Context, count int) error {
	if c.realNode != nil {
		return c.realNode.Join(c.KubeconfigWithToken(c.Config.BearerToken))
	}
	return errors.Join(c.startKwok(), c.addNodes(ctx, count))
}

func (c *Cluster) startKwok() error {
	if err := c.write("stages.yaml", stages); err != nil {
		return err
	}
	// Endpoints refuse loopback addresses, so pods get private ones. Nothing dials them.
	return c.run(tools.Kwok, "--kubeconfig="+c.path(controlPlaneKubeconfig), "--config="+c.path("stages.yaml"),
		"--manage-all-nodes", "--cidr=10.244.0.1/16", "--node-lease-duration-seconds=0")
}

func (c *Cluster) addNodes(ctx context.Context, count int) error {
	kubeletPort := c.serveLogs()
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("1k"),
		corev1.ResourceMemory:           resource.MustParse("4Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
		corev1.ResourcePods:             resource.MustParse("10k"),
	}
	for i := range cmp.Or(count, 3) {
		name := fmt.Sprintf("node-%d", i)
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
				corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
				corev1.LabelTopologyZone: fmt.Sprintf("zone-%d", i%3),
			}},
			Status: corev1.NodeStatus{
				Capacity: room, Allocatable: room,
				// The API server dials only the host name. Pods on the host network take the internal IP.
				Addresses: []corev1.NodeAddress{
					{Type: corev1.NodeHostName, Address: "127.0.0.1"},
					{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("10.240.%d.%d", i/250, i%250+1)},
				},
				DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: kubeletPort}},
			},
		}
		if _, err := c.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("creating %s: %w", name, err)
		}
	}
	return nil
}

func (c *Cluster) nodesReady(ctx context.Context) error {
	nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) == 0 {
		return errors.New("no node has registered")
	}
	for _, node := range nodes.Items {
		if !slices.ContainsFunc(node.Status.Conditions, isReady) {
			return fmt.Errorf("%s is not ready", node.Name)
		}
	}
	return nil
}

func isReady(condition corev1.NodeCondition) bool {
	return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
}

// serveLogs plays the kubelets' log endpoint, and returns its port.
func (c *Cluster) serveLogs() int32 {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod, err := c.Client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		if pod.Status.Phase == corev1.PodPending {
			http.Error(w, fmt.Sprintf("container %q in pod %q is waiting to start", r.PathValue("container"), pod.Name),
				http.StatusBadRequest)
			return
		}
		lines := strings.Split(strings.TrimSuffix(cmp.Or(pod.Annotations[LogAnnotation], DefaultLog), "\n"), "\n")
		if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
			lines = lines[max(0, len(lines)-tail):]
		}
		for _, line := range lines {
			_, _ = io.WriteString(w, line+"\n")
		}
	})
	server := httptest.NewTLSServer(mux)
	c.onStop(server.Close)
	return int32(server.Listener.Addr().(*net.TCPAddr).Port)
}

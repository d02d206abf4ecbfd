package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const (
	startTimeout = 3 * time.Minute
	pollInterval = 50 * time.Millisecond
)

type component struct {
	*proc.Process
	tool tools.Tool
}

func (c *Cluster) startAPIServer(ctx context.Context, opts Options) error {
	// Build whatever is missing before any process starts to wait for another.
	for _, tool := range []tools.Tool{tools.Etcd, tools.APIServer, tools.ControllerManager, tools.Scheduler, tools.Kwok} {
		if _, err := tools.Path(tool); err != nil {
			return err
		}
	}
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	c.URL = "https://127.0.0.1:" + ports[0]
	etcd, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	err = c.run(tools.Etcd,
		"--data-dir="+c.path("etcd"), "--unsafe-no-fsync", "--log-level=warn", "--quota-backend-bytes=8000000000",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}

	network, err := c.networkFlags()
	if err != nil {
		return err
	}
	if err := errors.Join(c.issueCredentials(), c.write("audit-policy.yaml", auditPolicy)); err != nil {
		return err
	}
	// Nothing would lift the taint of a new node, because the node lifecycle controller is off.
	disabled := "TaintNodesByCondition"
	if opts.NoWebhooks {
		disabled += ",MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
	}
	args := []string{
		"--etcd-servers=" + etcd,
		"--secure-port=" + ports[0],
		"--tls-cert-file=" + c.path(certFile), "--tls-private-key-file=" + c.path(keyFile),
		"--token-auth-file=" + c.path(tokenFile), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path(keyFile), "--service-account-signing-key-file=" + c.path(keyFile),
		"--audit-policy-file=" + c.path("audit-policy.yaml"), "--audit-log-path=" + c.path(auditFile),
		"--audit-log-maxsize=10000",
		"--disable-admission-plugins=" + disabled, "--allow-privileged", "--profiling=false",
	}
	if err := c.run(tools.APIServer, slices.Concat(args, network, opts.APIServerArgs)...); err != nil {
		return err
	}
	err = c.await(ctx, "the API server", func(ctx context.Context) error {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
	if err != nil {
		return err
	}
	return c.CheckVersion(tools.Kubernetes())
}

// CheckVersion returns an error unless the API server reports a minor version, such as "1.29". Any version suits "".
func (c *Cluster) CheckVersion(minor string) error {
	reported, err := c.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	if minor != "" && !strings.HasPrefix(reported.GitVersion, "v"+minor+".") {
		return fmt.Errorf("the API server reports %s, where Kubernetes %s was asked for", reported.GitVersion, minor)
	}
	return nil
}

func (c *Cluster) startControllers() error {
	common := []string{
		"--kubeconfig=" + c.path(controlPlaneKubeconfig), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=1000", "--kube-api-burst=2000",
	}
	return errors.Join(
		c.run(tools.Scheduler, common...),
		// Without the node lifecycle controller, nodes need no heartbeats and a starved machine evicts no pods.
		c.run(tools.ControllerManager, append(common,
			"--controllers=*,-node-lifecycle-controller", "--pvclaimbinder-sync-period=2s",
			"--root-ca-file="+c.path(certFile), "--service-account-private-key-file="+c.path(keyFile),
			"--flex-volume-plugin-dir="+c.path("flex-volumes"))...))
}

func (c *Cluster) controllersReady(ctx context.Context) error {
	if _, err := c.Client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{}); err != nil {
		return err
	}
	view, err := c.Client.RbacV1().ClusterRoles().Get(ctx, "view", metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(view.Rules) == 0 {
		return errors.New("the view role has no rules yet")
	}
	return c.nodesReady(ctx)
}

func (c *Cluster) run(tool tools.Tool, args ...string) error {
	path, err := tools.Path(tool)
	if err != nil {
		return err
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	process, err := proc.Start(cmd, c.path(string(tool)+".log"))
	if err != nil {
		return fmt.Errorf("starting %s: %w", tool, err)
	}
	c.components = append(c.components, component{process, tool})
	c.onStop(process.Stop)
	return nil
}

// PIDs returns the IDs of the processes that make up the cluster.
func (c *Cluster) PIDs() (pids []int) {
	for _, p := range c.components {
		pids = append(pids, p.Pid)
	}
	return pids
}

// await polls until ready succeeds, and gives up as soon as a component exits.
func (c *Cluster) await(ctx context.Context, what string, ready func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
		for _, p := range c.components {
			if p.Exited() {
				output := p.Output()
				return false, fmt.Errorf("%s exited:\n%s", p.tool, output[max(0, len(output)-3000):])
			}
		}
		last = ready(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}

// networkFlags tell the API server where to listen, and how to reach Services and kubelets.
func (c *Cluster) networkFlags() ([]string, error) {
	if c.realNode != nil {
		return c.realNode.networkFlags(), nil
	}
	services, err := c.claimServiceRange()
	return []string{
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=" + services, "--kubelet-preferred-address-types=Hostname",
	}, err
}

// claimServiceRange picks a loopback range that no other test cluster uses. The API server then never dials out for a
// webhook or an APIService, and a test's server can listen on its Service's IP.
func (c *Cluster) claimServiceRange() (string, error) {
	dir, err := tools.CacheDir()
	if err != nil {
		return "", err
	}
	for n := 77; n < 200; n++ {
		var unlock func()
		if unlock, err = proc.TryLock(filepath.Join(dir, fmt.Sprintf("service-range-%d.lock", n))); err == nil {
			c.onStop(unlock)
			return fmt.Sprintf("127.%d.0.0/16", n), nil
		}
	}
	return "", fmt.Errorf("claiming a Service range: %w", err)
}

func freePorts(n int) ([]string, error) {
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held until the end, so that the ports differ
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

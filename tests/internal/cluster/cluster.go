// Package cluster runs a throwaway Kubernetes cluster on loopback: a real etcd, API server, controller manager and
// scheduler, with kwok for nodes. No container runs. Annotations script how a pod behaves (see PodAnnotation), and
// small controllers stand in for a cloud's load balancers and disks.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Options adjust a cluster. The zero value suits most tests.
type Options struct {
	// Nodes is the number of nodes; the default is 3.
	Nodes int
	// NoWebhooks makes the API server ignore admission webhooks, since nothing answers those of public charts.
	NoWebhooks bool
	// SpareCPU lets the control plane use several times the memory, so that it collects garbage less often.
	SpareCPU bool
	// APIServerArgs are extra flags for the API server.
	APIServerArgs []string
	// RealNode, if set, takes the place of kwok's nodes.
	RealNode *RealNode
}

// Cluster is a running cluster. Several can run at once.
type Cluster struct {
	// URL is the API server's address.
	URL string
	// Config, Client and Dynamic have full rights, and their requests stay out of the audit log.
	Config  *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface

	dir         string
	env         []string
	realNode    *RealNode
	credentials credentials
	components  []component
	releases    releases
	audit       auditLog
	cleanups    []func()
	// builtInKinds holds a *meta.RESTMapping for each way in which a test has named one.
	builtInKinds sync.Map
}

// Start starts a cluster and waits until it can run pods. The context limits only the start; call Stop afterwards.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	for attempt := 1; ; attempt++ {
		c := &Cluster{realNode: opts.RealNode}
		err := c.start(ctx, opts)
		if err == nil {
			return c, nil
		}
		c.Stop()
		// Another process can take a free port before its component binds it.
		if attempt == 3 || !strings.Contains(err.Error(), "address already in use") {
			return nil, fmt.Errorf("starting the test cluster: %w", err)
		}
	}
}

// New starts a cluster that stops when the test ends.
func New(t testing.TB, opts Options) *Cluster {
	t.Helper()
	tools.SkipIfShort(t)
	c, err := Start(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Stop)
	return c
}

// Stop ends the cluster's processes and deletes its files.
func (c *Cluster) Stop() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.cleanups = nil
}

func (c *Cluster) start(ctx context.Context, opts Options) (err error) {
	if c.dir, err = os.MkdirTemp("", "helmchain-cluster-"); err != nil {
		return err
	}
	c.onStop(func() { _ = os.RemoveAll(c.dir) })
	c.env = []string{"HOME=" + c.dir}
	if opts.SpareCPU {
		c.env = append(c.env, "GOGC=400", "GOMEMLIMIT=3GiB")
	}

	if err := c.startAPIServer(ctx, opts); err != nil {
		return err
	}
	if err := errors.Join(c.startControllers(), c.startStandIns(ctx)); err != nil {
		return err
	}
	if err := c.startNodes(ctx, opts.Nodes); err != nil {
		return err
	}
	return c.await(ctx, "the controllers", c.controllersReady)
}

func (c *Cluster) onStop(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) write(name, text string) error {
	return os.WriteFile(c.path(name), []byte(text), 0o600)
}

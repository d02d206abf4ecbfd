package kube

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Node is some kilobytes, and most pods fit almost any. So a few are read first, and the rest only for a pod that fits none.
const (
	nodeSample = 20
	nodePage   = 500
)

// Nodes holds a cluster's nodes, with only what decides whether a pod fits. Callers share them, and must not change them.
type Nodes struct {
	Items []*corev1.Node
	// IsWhole says that the cluster has no others.
	IsWhole bool
}

// nodeCache holds the last answer, which all releases of a run share.
type nodeCache struct {
	mu     sync.Mutex
	nodes  Nodes
	err    error
	readAt time.Time
}

// SomeNodes returns at least the first few nodes, and asks for them only once.
func (c *Client) SomeNodes(ctx context.Context) (Nodes, error) {
	return c.cachedNodes(ctx, nodeSample, func(*nodeCache) bool { return true })
}

// AllNodes returns all the nodes, as they were no earlier than since.
func (c *Client) AllNodes(ctx context.Context, since time.Time) (Nodes, error) {
	return c.cachedNodes(ctx, nodePage, func(last *nodeCache) bool {
		return (last.nodes.IsWhole || last.err != nil) && !last.readAt.Before(since)
	})
}

func (c *Client) cachedNodes(ctx context.Context, limit int64, suffices func(*nodeCache) bool) (Nodes, error) {
	last := &c.nodes
	last.mu.Lock()
	defer last.mu.Unlock()
	if !last.readAt.IsZero() && suffices(last) {
		return last.nodes, last.err
	}
	began := time.Now()
	nodes, err := c.listNodes(ctx, limit)
	// One release's cancellation says nothing to the others.
	if ctx.Err() == nil {
		last.nodes = nodes
		last.err = err
		last.readAt = began
	}
	return nodes, err
}

// listNodes reads one page of a sample, and otherwise every page.
func (c *Client) listNodes(ctx context.Context, limit int64) (nodes Nodes, _ error) {
	for options := (metav1.ListOptions{Limit: limit}); ; {
		page, err := c.Typed.CoreV1().Nodes().List(ctx, options)
		if err != nil {
			return Nodes{}, err
		}
		for i := range page.Items {
			nodes.Items = append(nodes.Items, trimmed(&page.Items[i]))
		}
		nodes.IsWhole = page.Continue == ""
		if nodes.IsWhole || limit == nodeSample {
			return nodes, nil
		}
		options.Continue = page.Continue
	}
}

func trimmed(node *corev1.Node) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
		Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
		Status:     corev1.NodeStatus{Allocatable: node.Status.Allocatable},
	}
}

// Package finalizer is a small real controller that behaves like Flagger's: it puts a finalizer on each custom resource
// of one kind, and can take it off only while the Deployment in spec.targetRef.name still exists.
package finalizer

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// Name is the finalizer that the controller holds.
const Name = "test.helmchain.dev/target"

// Options say what the controller manages.
type Options struct {
	// Resource is the namespaced custom kind. It need not be served yet.
	Resource schema.GroupVersionResource
	// RunsAs, if set, names the Deployment that plays the controller's own: without it, the controller does nothing.
	RunsAs string
}

type controller struct {
	Options
	kube    *cluster.Kube
	objects dynamic.ResourceInterface
}

// Start runs the controller in k's namespace, until stop is called or the test ends.
func Start(t testing.TB, k *cluster.Kube, opts Options) (stop func()) {
	c := controller{Options: opts, kube: k, objects: k.Dynamic.Resource(opts.Resource).Namespace(k.Namespace)}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	// Polling, unlike an informer's backoff, notices at once when the CRD appears.
	running.Go(func() { wait.UntilWithContext(ctx, c.pass, 100*time.Millisecond) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// pass reconciles each object once. Errors, such as a conflict or a kind that is not served, wait for the next pass.
func (c controller) pass(ctx context.Context) {
	list, err := c.objects.List(ctx, metav1.ListOptions{})
	if err != nil || c.RunsAs != "" && !c.deploymentExists(ctx, c.RunsAs) {
		return
	}
	for _, object := range list.Items {
		if c.reconcile(ctx, &object) {
			_, _ = c.objects.Update(ctx, &object, metav1.UpdateOptions{FieldManager: "finalizer-controller"})
		}
	}
}

func (c controller) reconcile(ctx context.Context, object *unstructured.Unstructured) (changed bool) {
	finalizers := object.GetFinalizers()
	held, deleted := slices.Contains(finalizers, Name), object.GetDeletionTimestamp() != nil
	switch {
	case !deleted && !held:
		object.SetFinalizers(append(finalizers, Name))
	case deleted && held && c.deploymentExists(ctx, cluster.Field(object, ".spec.targetRef.name")):
		object.SetFinalizers(slices.DeleteFunc(finalizers, func(name string) bool { return name == Name }))
	default:
		return false
	}
	return true
}

func (c controller) deploymentExists(ctx context.Context, name string) bool {
	deployment, err := c.kube.Client.AppsV1().Deployments(c.kube.Namespace).Get(ctx, name, metav1.GetOptions{})
	return err == nil && deployment.DeletionTimestamp == nil
}

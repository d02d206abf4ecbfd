package cluster

import (
	"context"
	"log"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

// startStandIns starts the controllers that play a kubelet's troubles and a cloud.
func (c *Cluster) startStandIns(ctx context.Context) error {
	if c.realNode == nil {
		control(c, "pods", &corev1.Pod{}, c.playPod)
	}
	control(c, "services", &corev1.Service{}, c.assignAddress)
	control(c, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}, c.provisionVolume)
	control(c, "persistentvolumes", &corev1.PersistentVolume{}, c.reclaimVolume)
	return c.addStorageClasses(ctx)
}

// control passes every cached object of a core resource to reconcile, many times a second, until the cluster stops.
// That covers retries and timers without a queue, and costs no request while there is nothing to do.
func control[T runtime.Object](c *Cluster, resource string, example T, reconcile func(context.Context, T) error) {
	source := cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), resource, "", fields.Everything())
	informer := cache.NewSharedInformer(source, example, 0)
	pass := func(ctx context.Context) {
		for _, object := range informer.GetStore().List() {
			err := reconcile(ctx, object.(T))
			stale := apierrors.IsConflict(err) || apierrors.IsNotFound(err) ||
				apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
			if err != nil && !stale && ctx.Err() == nil {
				log.Printf("test cluster: reconciling %s: %v", resource, err)
			}
		}
	}

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	running.Go(func() { wait.UntilWithContext(ctx, pass, 100*time.Millisecond) })
	c.onStop(func() {
		cancel()
		running.Wait()
	})
}

func ignoreExists(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

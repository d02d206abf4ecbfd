package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// client makes single requests to the cluster.
type client struct {
	cluster *kube.Client
	writer  *write.Client
	waits   ready.Policy
	leaving *leavingPods
	// replaces says that what it deletes is made again. The old pods then need only have stopped, since whatever
	// looks after their finalizers stays.
	replaces bool
}

func (c client) wait(stage, goal string) ready.Wait {
	return ready.Wait{Cluster: c.cluster, Stage: stage, Goal: goal, Timeout: c.waits.Timeout}
}

// read returns what the cluster holds under an object's name: the whole of it, or its metadata.
func (c client) read(ctx context.Context, o object.Object, whole bool) (plan.Live, error) {
	if whole {
		found, err := c.cluster.Get(ctx, o.Key(), versionOf(o))
		if found == nil {
			return plan.Live{}, err
		}
		return plan.Live{Object: found}, nil
	}
	head, err := c.cluster.Head(ctx, o.Key(), versionOf(o))
	if head == nil {
		return plan.Live{}, err
	}
	return plan.Live{Object: head}, nil
}

func versionOf(o object.Object) string { return o.GroupVersionKind().Version }

// api fails unless the cluster serves the very version that the object is written for.
func (c client) api(ctx context.Context, o object.Object) (kube.API, error) {
	api, err := c.cluster.API(ctx, o.GroupVersionKind())
	if err == nil && api.Version != versionOf(o) {
		err = fmt.Errorf("the cluster serves %s at %s, and not at %s", o.GetKind(), api.Version, versionOf(o))
	}
	return api, err
}

func (c client) create(ctx context.Context, o object.Object) (*unstructured.Unstructured, error) {
	api, err := c.api(ctx, o)
	if err != nil {
		return nil, err
	}
	defer c.noteWritten(o)
	return c.writer.Resource(api, o.GetNamespace()).Create(kube.Writing(ctx, o.Key()), o.Unstructured, metav1.CreateOptions{FieldManager: object.FieldManager})
}

// update makes a live object what is wanted, and sends nothing if that is so already.
// If exact, it fails with a conflict on any change to the live object.
func (c client) update(ctx context.Context, live *unstructured.Unstructured, wanted object.Object, exact bool) (*unstructured.Unstructured, error) {
	patch := merge.Patch(live.Object, wanted.Object)
	if _, err := c.api(ctx, wanted); err != nil || len(patch) == 0 {
		return live, err
	}
	if exact {
		// The patch replaces whole lists, so it must not land on a later version of them.
		metadata := map[string]any{"resourceVersion": live.GetResourceVersion()}
		maps.Copy(metadata, object.Field[map[string]any](patch, "metadata"))
		patch["metadata"] = metadata
	}
	defer c.noteWritten(wanted)
	return c.patch(kube.Writing(ctx, wanted.Key()), wanted, patch)
}

func (c client) noteWritten(o object.Object) {
	if o.Kind() == object.CRD {
		c.writer.CRDChanged.Store(time.Now().UnixNano())
	}
}

// patch sends a JSON merge patch.
func (c client) patch(ctx context.Context, o object.Object, content map[string]any) (*unstructured.Unstructured, error) {
	patch, unwritable := json.Marshal(content)
	api, err := c.cluster.API(ctx, o.GroupVersionKind())
	if err = errors.Join(unwritable, err); err != nil {
		return nil, err
	}
	return c.writer.Resource(api, o.GetNamespace()).Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
}

// patchHead is patch for the metadata alone, which spares the server sending a large object back.
func (c client) patchHead(ctx context.Context, o object.Object, format types.PatchType, patch []byte) error {
	api, err := c.cluster.API(ctx, o.GroupVersionKind())
	if err == nil {
		_, err = c.writer.Heads(api, o.GetNamespace()).Patch(ctx, o.GetName(), format, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	}
	return err
}

// annotate sets the annotations of a step that otherwise leaves its object as it is.
func (c client) annotate(ctx context.Context, step plan.Step) error {
	if len(step.Annotations) == 0 {
		return nil
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": step.Annotations}}) // Strings always encode.
	err := c.patchHead(ctx, step.Object, types.MergePatchType, patch)
	if apierrors.IsForbidden(err) {
		// Helm needs no such right, and the object itself is as it should be.
		log.Warn(ctx, "%s could not be annotated for the releases that come after this one: %v", step.Key(), err)
	} else if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("annotating %s: %w", step.Key(), err)
	}
	return nil
}

// delete succeeds too if the object is gone already.
func (c client) delete(ctx context.Context, o object.Object, options metav1.DeleteOptions) error {
	api, err := c.cluster.API(ctx, o.GroupVersionKind())
	if err == nil {
		err = c.writer.Heads(api, o.GetNamespace()).Delete(ctx, o.GetName(), options)
	}
	if apierrors.IsNotFound(err) || errors.Is(err, kube.ErrNotServed) {
		return nil
	}
	return err
}

// dryRun returns the server's reason not to make a live object into the next, or with none to create that.
// If it gives no verdict, that is a reason too.
func (c client) dryRun(ctx context.Context, live *unstructured.Unstructured, next object.Object) error {
	api, err := c.api(ctx, next)
	if err != nil {
		return err
	}
	server, err := ask.Of(c.cluster)
	if err == nil {
		_, err = server.DryRun(ctx, api, next, live)
	}
	return err
}

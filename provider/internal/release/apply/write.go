package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

func (a *Applier) resource(ctx context.Context, o object.Object) (dynamic.ResourceInterface, error) {
	api, err := a.Cluster.API(ctx, o.GroupVersionKind())
	if err == nil && api.Version != o.GroupVersionKind().Version {
		err = fmt.Errorf("the cluster serves %s at %s, and not at %s", o.GetKind(), api.Version, o.GroupVersionKind().Version)
	}
	return a.Writer.Resource(api, o.GetNamespace()), err
}

// write creates or updates a step's object. If exact, an update fails with a conflict on any change to the live object.
func (a *Applier) write(ctx context.Context, step plan.Step, exact bool) (*unstructured.Unstructured, error) {
	if step.Action == plan.Update {
		return a.update(ctx, step, exact)
	}
	merged := step.Merged().Object
	resource, err := a.resource(ctx, merged)
	if err != nil {
		return nil, err
	}
	defer a.noteWritten(merged)
	return resource.Create(kube.Writing(ctx, step.Key()), merged.Unstructured, metav1.CreateOptions{FieldManager: object.FieldManager})
}

// patch makes a live object what is wanted. It sends nothing if that is so already.
func (a *Applier) patch(ctx context.Context, live *unstructured.Unstructured, wanted object.Object, exact bool) (*unstructured.Unstructured, error) {
	patch := merge.Patch(live.Object, wanted.Object)
	resource, err := a.resource(ctx, wanted)
	if err != nil || len(patch) == 0 {
		return live, err
	}
	if exact {
		// The patch replaces whole lists, so it must not land on a later version of them.
		metadata := map[string]any{"resourceVersion": live.GetResourceVersion()}
		maps.Copy(metadata, object.Field[map[string]any](patch, "metadata"))
		patch["metadata"] = metadata
	}
	defer a.noteWritten(wanted)
	return mergePatch(kube.Writing(ctx, wanted.Key()), resource, wanted.GetName(), patch)
}

func (a *Applier) noteWritten(o object.Object) {
	if o.Kind() == object.CRD {
		a.Writer.CRDChanged.Store(time.Now().UnixNano())
	}
}

func mergePatch(ctx context.Context, resource dynamic.ResourceInterface, name string, content map[string]any) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return resource.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
}

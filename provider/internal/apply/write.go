package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func (a *Applier) resource(ctx context.Context, o object.Object) (dynamic.ResourceInterface, kube.API, error) {
	api, err := a.Cluster.API(ctx, o.GroupVersionKind())
	if err == nil && api.Version != o.GroupVersionKind().Version {
		err = fmt.Errorf("the cluster serves %s at %s, and not at %s", o.GetKind(), api.Version, o.GroupVersionKind().Version)
	}
	return a.Writer.Resource(api, o.GetNamespace()), api, err
}

// write creates or updates a step's object, by server-side apply where the server accepts that.
func (a *Applier) write(ctx context.Context, step change.Step, exclusive bool) (*unstructured.Unstructured, error) {
	resource, api, err := a.resource(ctx, step.Object)
	if err != nil {
		return nil, err
	}
	ctx = kube.Writing(ctx, step.Key())
	o := object.AsStored(step.Object).Without("uid", "resourceVersion", "managedFields")
	if o.Kind() == object.CRD {
		defer func() { a.Writer.CRDChanged.Store(time.Now().UnixNano()) }()
		// For a large CRD this costs the server far less, and of two charts that race for one, only one wins.
		exclusive = true
	}
	if step.Live.Object == nil && exclusive {
		return create(ctx, resource, o)
	}
	if step.Live.Object != nil {
		if err := a.takeFields(ctx, api, step); err != nil {
			return nil, err
		}
	}
	stored, err := resource.Apply(ctx, o.GetName(), o.Unstructured, metav1.ApplyOptions{FieldManager: object.FieldManager, Force: true})
	if !kube.Untypable(err) && !apierrors.IsInvalid(err) || a.schemaMayLag(o.Key(), err) {
		return stored, err
	}
	// Helm 3 accepts some manifests that server-side apply doesn't, such as one with an unknown field.
	return patchAsHelm3(ctx, resource, o, step.Before)
}

func create(ctx context.Context, resource dynamic.ResourceInterface, o object.Object) (*unstructured.Unstructured, error) {
	return resource.Create(ctx, o.Unstructured, metav1.CreateOptions{FieldManager: object.FieldManager})
}

// takeFields hands the fields of plain writes, and of earlier deployers, to our server-side applies.
// Without that, a field that the chart drops would stay in the cluster.
func (a *Applier) takeFields(ctx context.Context, api kube.API, step change.Step) error {
	seen := step.Live.Object
	relabelled := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		ResourceVersion: seen.GetResourceVersion(), ManagedFields: slices.Clone(seen.GetManagedFields()),
	}}
	managers := sets.New(object.FieldManager)
	for i, entry := range relabelled.ManagedFields {
		if step.TakesFields && isEarlierDeployer(entry.Manager) && entry.Subresource == "" {
			// csaupgrade takes over only plain writes.
			relabelled.ManagedFields[i].Operation = metav1.ManagedFieldsOperationUpdate
			managers.Insert(entry.Manager)
		}
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(relabelled, managers, object.FieldManager)
	if err != nil || patch == nil {
		return err
	}
	_, err = a.Writer.Heads(api, seen.GetNamespace()).Patch(ctx, seen.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// isEarlierDeployer reports a field manager whose fields become ours on adoption, so that an upgrade can remove them.
func isEarlierDeployer(manager string) bool {
	return strings.HasPrefix(manager, "pulumi-kubernetes") || strings.HasPrefix(manager, "pulumi-resource-kubernetes")
}

// patchAsHelm3 creates an object, or patches it three ways from its previous form.
func patchAsHelm3(ctx context.Context, resource dynamic.ResourceInterface, o object.Object, before []object.Object) (*unstructured.Unstructured, error) {
	live, err := resource.Get(ctx, o.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return create(ctx, resource, o)
	} else if err != nil {
		return nil, err
	}
	previous := map[string]any{}
	if len(before) > 0 {
		previous = object.AsStored(before[len(before)-1]).Object
	}
	var documents [][]byte
	for _, content := range []map[string]any{previous, o.Object, live.Object} {
		data, err := json.Marshal(content)
		if err != nil {
			return nil, err
		}
		documents = append(documents, data)
	}
	patchType, patch, err := threeWay(o, documents[0], documents[1], documents[2])
	if err != nil {
		return nil, err
	}
	return resource.Patch(ctx, o.GetName(), patchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
}

func threeWay(o object.Object, before, wanted, live []byte) (types.PatchType, []byte, error) {
	if example, err := scheme.Scheme.New(o.GroupVersionKind()); err == nil {
		if strategy, err := strategicpatch.NewPatchMetaFromStruct(example); err == nil {
			// This fails on a change to an unknown field or to a repeated key, which a merge patch can express.
			if patch, err := strategicpatch.CreateThreeWayMergePatch(before, wanted, live, strategy, true); err == nil {
				return types.StrategicMergePatchType, patch, nil
			}
		}
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(before, wanted, live)
	return types.MergePatchType, patch, err
}

func mergePatch(ctx context.Context, resource dynamic.ResourceInterface, name string, content any) error {
	patch, err := json.Marshal(content)
	if err == nil {
		_, err = resource.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	}
	return err
}

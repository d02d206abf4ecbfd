package apply

import (
	"context"
	"encoding/json"
	"fmt"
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

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// For about this long after a CRD changes, an API server may still judge instances by the old one.
const schemaLag = 2 * time.Second

// Head is the metadata of a live object.
type Head = metav1.PartialObjectMetadata

// writeOwned writes an object of the manifest. before is its previous form and live its metadata; either may be absent.
func (a *Applier) writeOwned(ctx context.Context, o, before object.Object, live *Head) error {
	stamped := a.stamp(o)
	return a.persist(ctx, "applying", o, &live, func() error {
		if live != nil && !a.TakeOwnership && StandingOf(a.Release, a.Predecessor, o.Key(), live) == Foreign {
			return fmt.Errorf("it %s", Refusal(live))
		}
		stored, err := a.write(ctx, stamped, before, live)
		if err == nil {
			a.noteDropped(o, stored)
		}
		return err
	})
}

func (a *Applier) stamp(o object.Object) object.Object {
	if o.Kind() == object.CRD {
		o = o.Annotated(map[string]string{object.InstalledBy: a.Release.String(), object.Stack: a.Stack})
	}
	return a.Release.Stamp(o)
}

// persist calls write until it gets past what time will cure: an earlier object of the name that is still terminating,
// a webhook that is not answering, a kind that is only now being served, or a race with another writer.
// It keeps *live up to date between the calls.
func (a *Applier) persist(ctx context.Context, doing string, o object.Object, live **Head, write func() error) error {
	version := o.GroupVersionKind().Version
	err := a.retry(ctx, o.Key(), func(again bool) (err error) {
		if again {
			if *live, err = a.Cluster.Head(ctx, o.Key(), version); err != nil {
				return err
			}
		}
		if *live != nil && (*live).DeletionTimestamp != nil {
			if err := a.wait(doing, "gone").For(ctx, []ready.Target{ready.Gone(o.Key(), version, string((*live).UID))}); err != nil {
				return err
			}
			*live = nil
		}
		return write()
	})
	if err != nil {
		return fmt.Errorf("%s %s (%s): %w", doing, o.Key(), o.Source, err)
	}
	return nil
}

func (a *Applier) retry(ctx context.Context, key object.Key, do func(again bool) error) error {
	const races = 8
	deadline := time.Now().Add(a.Timeout)
	for attempt, delay := 0, 25*time.Millisecond; ; attempt, delay = attempt+1, min(2*delay, time.Second) {
		err := do(attempt > 0)
		switch {
		case kube.WebhookDown(err) && time.Now().Before(deadline):
			report.Status(ctx, "waiting for a webhook to answer about %s", key)
		case (apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)) && attempt < races:
		case a.schemaMayLag(key, err):
		default:
			return err
		}
		if stopped := kube.Sleep(ctx, delay); stopped != nil {
			return fmt.Errorf("%w, after: %w", stopped, err)
		}
	}
}

func (a *Applier) schemaMayLag(key object.Key, err error) bool {
	return (kube.Untypable(err) || apierrors.IsInvalid(err) || apierrors.IsNotFound(err)) &&
		!object.BuiltIn(key.Group) && time.Since(time.Unix(0, a.Cluster.CRDChanged.Load())) < schemaLag
}

func (a *Applier) resource(ctx context.Context, o object.Object) (dynamic.ResourceInterface, kube.API, error) {
	api, err := a.Cluster.API(ctx, o.GroupVersionKind())
	if err == nil && api.Version != o.GroupVersionKind().Version {
		err = fmt.Errorf("the cluster serves %s at %s, and not at %s", o.GetKind(), api.Version, o.GroupVersionKind().Version)
	}
	return a.Cluster.Resource(api, o.GetNamespace()), api, err
}

// write creates or updates an object, by server-side apply where the server accepts that.
func (a *Applier) write(ctx context.Context, o, before object.Object, live *Head) (*unstructured.Unstructured, error) {
	resource, api, err := a.resource(ctx, o)
	if err != nil {
		return nil, err
	}
	ctx, o = kube.Writing(ctx, o.Key()), object.AsStored(o).Without("uid", "resourceVersion", "managedFields")
	if o.Kind() == object.CRD {
		defer func() { a.Cluster.CRDChanged.Store(time.Now().UnixNano()) }()
		if live == nil {
			// For a large CRD this costs the server far less, and of two charts that race for one, only one wins.
			return create(ctx, resource, o)
		}
	}
	if live != nil {
		if err := a.takeFields(ctx, api, live); err != nil {
			return nil, err
		}
	}
	stored, err := resource.Apply(ctx, o.GetName(), o.Unstructured, metav1.ApplyOptions{FieldManager: object.FieldManager, Force: true})
	if !kube.Untypable(err) && !apierrors.IsInvalid(err) || a.schemaMayLag(o.Key(), err) {
		return stored, err
	}
	// Helm 3 accepts some manifests that server-side apply doesn't, such as one with an unknown field.
	return patchAsHelm3(ctx, resource, o, before)
}

func create(ctx context.Context, resource dynamic.ResourceInterface, o object.Object) (*unstructured.Unstructured, error) {
	return resource.Create(ctx, o.Unstructured, metav1.CreateOptions{FieldManager: object.FieldManager})
}

// takeFields hands the fields of plain writes, and of earlier deployers, to our server-side applies.
// Without that, a field that the chart drops would stay in the cluster.
func (a *Applier) takeFields(ctx context.Context, api kube.API, live *Head) error {
	relabelled, managers := live.DeepCopy(), sets.New(object.FieldManager)
	for i, entry := range live.ManagedFields {
		if a.TakeOwnership && earlierDeployer(entry.Manager) && entry.Subresource == "" {
			// csaupgrade takes over only plain writes.
			relabelled.ManagedFields[i].Operation = metav1.ManagedFieldsOperationUpdate
			managers.Insert(entry.Manager)
		}
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(relabelled, managers, object.FieldManager)
	if err != nil || patch == nil {
		return err
	}
	_, err = a.Cluster.Heads(api, live.Namespace).Patch(ctx, live.Name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// patchAsHelm3 creates an object, or patches it three ways from its previous form.
func patchAsHelm3(ctx context.Context, resource dynamic.ResourceInterface, o, before object.Object) (*unstructured.Unstructured, error) {
	live, err := resource.Get(ctx, o.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return create(ctx, resource, o)
	} else if err != nil {
		return nil, err
	}
	previous := map[string]any{}
	if before.Unstructured != nil {
		previous = object.AsStored(before).Object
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

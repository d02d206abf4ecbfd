package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// doomed is an object to delete, with the metadata that it was judged by.
type doomed struct {
	object.Object
	live *Head
}

// Remove deletes objects of the release, stage by stage, and returns once they are gone.
// It stops at a stage that doesn't clear, since what holds that up may need the later ones.
func (a *Applier) Remove(ctx context.Context, objects []object.Object) error {
	configurations := webhookConfigurations(objects)
	for _, stage := range order.Removal(objects) {
		name := "removing " + stage.Name
		report.Status(ctx, "%s", name)
		going, err := a.choose(ctx, stage.Objects)
		if err != nil {
			return err
		}
		if len(configurations) == 0 {
			err = a.deleteAndWait(ctx, name, going)
		} else {
			err = a.deletePastWebhooks(ctx, name, going, configurations)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deletePastWebhooks gives the release's own webhooks half the timeout to answer, and then takes them away.
func (a *Applier) deletePastWebhooks(ctx context.Context, stage string, going []doomed, configurations []object.Object) error {
	impatient := &Applier{Settings: a.Settings, Cluster: a.Cluster}
	impatient.Timeout /= 2
	err := impatient.delete(ctx, going)
	if kube.WebhookDown(err) && ctx.Err() == nil {
		report.Warn(ctx, "removing the chart's webhook configurations early, since a webhook is not answering")
		var early []doomed
		if early, err = a.choose(ctx, configurations); err == nil {
			err = errors.Join(a.delete(ctx, early), a.delete(ctx, going))
		}
	}
	if err != nil {
		return err
	}
	return a.gone(ctx, stage, going)
}

// choose returns the objects that exist, are ours and are not to be kept.
func (a *Applier) choose(ctx context.Context, objects []object.Object) ([]doomed, error) {
	heads, err := a.Cluster.SurveyHeads(ctx, objects)
	if err == nil {
		err = heads.Err()
	}
	if err != nil {
		return nil, err
	}
	chosen := make([]doomed, len(objects))
	err = kube.Each(ctx, objects, func(i int, o object.Object) error {
		live := heads.Live[o.Key()]
		if live == nil || !a.holds(ctx, o, live) {
			return nil
		}
		if live.DeletionTimestamp != nil || !a.keeps(ctx, o, live) {
			chosen[i] = doomed{o, live}
		} else if o.Kind() == object.CRD || o.Kind() == object.Namespace {
			return a.annotate(ctx, o, map[string]string{object.Adoptable: "true"})
		}
		return nil
	})
	return slices.DeleteFunc(chosen, func(d doomed) bool { return d.live == nil }), err
}

func (a *Applier) holds(ctx context.Context, o object.Object, live *Head) bool {
	owner, owned := object.OwnerOf(live)
	switch {
	case owned && owner != a.Release:
		report.Info(ctx, "leaving %s, which now belongs to release %s", o.Key(), owner)
	case !owned && live.Annotations[object.InstalledBy] != a.Release.String() && !a.leftByHook(o, live):
		report.Warn(ctx, "leaving %s, which this release didn't make", o.Key())
	default:
		return true
	}
	return false
}

// RemoveFolder deletes the named objects of crds/ that this release wrote last, if the CRD policy asks for that.
func (a *Applier) RemoveFolder(ctx context.Context, objects []object.Object) error {
	if a.CRDs.Delete != Always {
		return nil
	}
	heads, err := a.Cluster.SurveyHeads(ctx, objects)
	if err != nil {
		return err
	}
	return a.Remove(ctx, slices.DeleteFunc(slices.Clone(objects), func(o object.Object) bool {
		live := heads.Live[o.Key()]
		return live == nil || live.Annotations[object.InstalledBy] != a.Release.String()
	}))
}

func (a *Applier) annotate(ctx context.Context, o object.Object, annotations map[string]string) error {
	api, err := a.Cluster.API(ctx, o.GroupVersionKind())
	if err != nil {
		return err
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": annotations}}) // Strings always encode.
	_, err = a.Cluster.Heads(api, o.GetNamespace()).Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.FieldManager})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("annotating %s: %w", o.Key(), err)
	}
	return nil
}

func (a *Applier) deleteAndWait(ctx context.Context, stage string, going []doomed) error {
	if err := a.delete(ctx, going); err != nil {
		return err
	}
	return a.gone(ctx, stage, going)
}

func (a *Applier) delete(ctx context.Context, going []doomed) error {
	return kube.Each(ctx, going, func(_ int, d doomed) error {
		options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(d.live.UID))}
		api, err := a.Cluster.API(ctx, d.GroupVersionKind())
		if err == nil && d.live.DeletionTimestamp == nil {
			err = a.retry(ctx, d.Key(), func(bool) error {
				// A conflict means that another object has taken the name.
				if err := a.Cluster.Heads(api, d.GetNamespace()).Delete(ctx, d.GetName(), options); !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
					return err
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, kube.ErrNotServed) {
			return fmt.Errorf("deleting %s: %w", d.Key(), err)
		}
		return nil
	})
}

// gone confirms deletions. Most are complete at once, so only the rest are watched.
func (a *Applier) gone(ctx context.Context, stage string, going []doomed) error {
	objects := make([]object.Object, len(going))
	for i, d := range going {
		objects[i] = d.Object
	}
	heads, err := a.Cluster.SurveyHeads(ctx, objects)
	if err != nil {
		return err
	}
	var targets []ready.Target
	for _, d := range going {
		if heads.Live[d.Key()] != nil || heads.Unread[d.Key()] != nil {
			targets = append(targets, ready.Gone(d.Key(), d.GroupVersionKind().Version, string(d.live.UID)))
		}
	}
	return a.wait(stage, "gone").For(ctx, targets)
}

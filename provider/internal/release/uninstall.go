package release

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// ForeseeUninstall plans an uninstall for a preview or a guard. Where the records can't be read, it goes by the state.
// The Change is empty if the release has passed to someone else.
func (t *Task) ForeseeUninstall(ctx context.Context) (plan.Change, error) {
	var records []*storage.Record
	if t.Cluster != nil {
		history, err := t.History(ctx)
		if err != nil && !apierrors.IsForbidden(err) {
			return plan.Change{}, err
		}
		if len(history) > 0 && !t.Holds(history) {
			return plan.Change{}, nil
		}
		if records, err = t.Open(ctx, history); err != nil {
			return plan.Change{}, err
		}
	}
	c, err := t.PlanUninstall(ctx, records, plan.Progress{})
	return t.asForeseen(ctx, c), err
}

// Recall makes the task go by a release's records, for a run in which the engine shows no state.
func (t *Task) Recall(ctx context.Context, history storage.History) error {
	marks := history.Marks()
	t.Policy.CRDs.Delete = marks[storage.CRDDeleteLabel]
	t.Prior = &State{Instance: marks[storage.InstanceLabel], SecretNames: marks[storage.NamesLabel] != storage.PlainNames}
	if t.Policy.CRDs.Delete != plan.Always {
		return nil
	}
	api, err := t.Cluster.API(ctx, object.CRD.WithVersion("v1"))
	if err != nil {
		return err
	}
	crds, err := t.Cluster.Heads(api, "").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, crd := range crds.Items {
		if _, templated := object.OwnerOf(&crd); !templated && crd.Annotations[object.InstalledBy] == t.Release.String() {
			t.Prior.Folder = append(t.Prior.Folder, object.Key{GroupKind: object.CRD, Name: crd.Name}.ID())
		}
	}
	return nil
}

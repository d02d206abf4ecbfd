package release

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// withStandInSecrets renders a preview again that has failed after looking up the release's own Secrets. Many charts refuse
// an upgrade unless they find their passwords, and any will do. It returns the failed draft if that doesn't help.
func withStandInSecrets(ctx context.Context, s Spec, options draft.Options, failed *draft.Draft) *draft.Draft {
	// A render stops at its first failure, so it may have yet to ask for the others.
	standIns := model.Snapshot{}
	for id, stored := range s.Prior.Skeletons {
		if object.ParseID(id).GroupKind == object.Secret {
			if secret := standInSecret(stored); secret.Unstructured != nil {
				standIns.Add(s.Release.Stamp(secret).Unstructured)
			}
		}
	}
	given := func(d *draft.Draft) []object.Key {
		keys := slices.DeleteFunc(d.MissedLookups(), func(key object.Key) bool { return standIns.Get(key) == nil })
		return slices.SortedFunc(slices.Values(keys), object.Compare)
	}
	if len(given(failed)) == 0 {
		return failed
	}
	options.Model = options.Model.WithStandIns(standIns)
	d, err := draft.Make(ctx, s.Render, options)
	if err != nil || d.Record == nil {
		return failed
	}
	d.NotChecked = append(d.NotChecked, fmt.Sprintf("what the chart makes of the data in %s, for which it was given placeholders", log.Some(given(d), 4)))
	return d
}

// standInData is valid as a name, a label and a host too, in case a chart uses it as one.
const standInData = "standinforadeployedsecret"

// standInSecret has the keys of a deployed Secret. It is empty for a type whose data has a form.
func standInSecret(s skeleton.Skeleton) object.Object {
	secret := skeleton.Restore(s)
	if secret.Unstructured == nil {
		return object.Object{}
	}
	if kind := object.Field[string](secret.Object, "type"); kind != "" && kind != string(corev1.SecretTypeOpaque) {
		return object.Object{}
	}
	data := object.Field[map[string]any](secret.Object, "data")
	for name := range data {
		data[name] = base64.StdEncoding.EncodeToString([]byte(standInData))
	}
	return secret
}

package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// reportInstalled is for a run in which the program has no Chart at all, as in a destroy. The engine then shows no
// state, so the releases are found by the labels of their records.
func (h *provider) reportInstalled(ctx context.Context) {
	const unchecked = "not checked: what data is deleted with any release that this provider has, since %v"
	histories, err := inTime(ctx, func() (map[storage.Reader]storage.History, error) { return h.findInstalled(ctx) })
	switch {
	case err != nil:
		h.warnOfStack(ctx, unchecked, err)
	case len(histories) == 0:
		log.Info(ctx, unchecked, "no record of one was found on its own cluster")
	}
	readers := slices.SortedFunc(maps.Keys(histories), func(a, b storage.Reader) int { return cmp.Compare(a.Release.String(), b.Release.String()) })
	departures := make([]departure, len(readers))
	_ = kube.Each(context.WithoutCancel(ctx), readers, func(i int, reader storage.Reader) (err error) {
		if departures[i], err = inTime(ctx, func() (departure, error) { return h.recallDeparture(ctx, reader, histories[reader]) }); err != nil {
			h.warnOfStack(ctx, "not checked: what data uninstalling release %s deletes, since %v", reader.Release, err)
		}
		return nil
	})
	h.announce(ctx, departures)
}

// findInstalled returns the releases that this provider has on its own cluster.
func (h *provider) findInstalled(ctx context.Context) (map[storage.Reader]storage.History, error) {
	connection := kube.NewConnection(h.config.Kube)
	cluster, _ := connection.ForPreview(log.Muted(ctx), h.config.PreviewMode)
	if cluster == nil {
		return nil, errors.New("there is no cluster to read")
	}
	histories := map[storage.Reader]storage.History{}
	for _, driver := range []string{"secret", "configmap"} {
		reader, wanted := storage.Reader{Cluster: cluster, Driver: driver}, storage.Labels{storage.StackLabel: object.Digest(stackOf(h.urn))}
		heads, err := reader.Find(ctx, wanted)
		if target, _ := connection.Target(); apierrors.IsForbidden(err) {
			// Credentials for one namespace can list no more than that.
			reader.Release.Namespace = cmp.Or(h.config.Namespace, target.Namespace)
			heads, err = reader.Find(ctx, wanted)
		}
		if err != nil && (driver == h.config.Driver || !apierrors.IsForbidden(err)) {
			return nil, err
		}
		for _, head := range heads {
			reader.Release = head.Release
			histories[reader] = append(histories[reader], head)
		}
	}
	maps.DeleteFunc(histories, func(_ storage.Reader, history storage.History) bool {
		return len(history.Alive()) == 0 || h.writerOf(history) == storage.OtherProvider
	})
	return histories, nil
}

func (h *provider) writerOf(history storage.History) storage.Writer {
	return history.Marks().WriterBeside(object.Digest(h.id), h.defaultName())
}

// recallDeparture plans the uninstall of a release by its records alone.
func (h *provider) recallDeparture(ctx context.Context, reader storage.Reader, history storage.History) (d departure, err error) {
	task, err := release.FromRecords(ctx, reader, history)
	if err != nil {
		return departure{}, err
	}
	task.Policy.Consent = h.consent(nil)
	if protects, err := strconv.ParseBool(history.Marks()[storage.ProtectDataLabel]); err == nil {
		task.Policy.Consent = h.consent(&protects)
	}
	d.cause = fmt.Sprintf("uninstalling release %s deletes", task.Release)
	if h.writerOf(history) == storage.OtherVersion {
		d.cause = "unless it belongs to a stack of this name in another backend, " + d.cause
	}
	if flags := cliFlags(); len(flags.Targets)+len(flags.Excludes) > 0 {
		// Without its URN, nothing says whether the release is among those that go.
		task.Policy.Consent = plan.Consent{All: true}
	}
	if d.uninstall, err = previewUninstall(ctx, task); err != nil {
		return departure{}, err
	}
	names := &redact.Set{}
	for _, step := range d.uninstall.Steps() {
		// What a controller makes is often named after the object that asked for it.
		for _, key := range slices.Concat(step.Contents, step.Data, []object.Key{step.Key()}) {
			if task.Prior.SecretNames && key.Name != task.Release.Name {
				names.Add(key.Name)
			}
		}
	}
	// Without the state, nothing says which fields are secret.
	d.masks = review.Masks{Secret: []diff.Fields{{diff.Everything: {""}}}, Texts: names}
	d.release = review.Release{Name: task.Release.String()}
	return d, nil
}

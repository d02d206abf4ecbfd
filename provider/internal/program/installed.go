package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// removalsInCluster is for a run in which the program has no Chart at all, as in a destroy. The engine then shows no
// state, so the releases are found by the labels of their records.
func removalsInCluster(ctx context.Context, run *Run) []removal {
	const notChecked = "not checked: what data is deleted with any release that this provider has, since %v"
	histories, err := inTime(ctx, func() (map[storage.Reader]storage.History, error) { return findInstalled(ctx, run) })
	switch {
	case err != nil:
		log.Warn(ctx, notChecked, err)
	case len(histories) == 0:
		log.Info(ctx, notChecked, "no record of one was found on its own cluster")
	}
	maps.DeleteFunc(histories, func(_ storage.Reader, history storage.History) bool {
		return history.Marks()[storage.RetainedLabel] != ""
	})
	readers := slices.SortedFunc(maps.Keys(histories), func(a, b storage.Reader) int { return cmp.Compare(a.Release.String(), b.Release.String()) })
	removals := make([]removal, len(readers))
	_ = kube.Each(context.WithoutCancel(ctx), readers, func(i int, reader storage.Reader) (err error) {
		if removals[i], err = inTime(ctx, func() (removal, error) { return removalOf(ctx, run, reader, histories[reader]) }); err != nil {
			log.Warn(ctx, "not checked: what data uninstalling release %s deletes, since %v", reader.Release, err)
		}
		return nil
	})
	return removals
}

// findInstalled returns the releases that this provider has on its own cluster.
func findInstalled(ctx context.Context, run *Run) (map[storage.Reader]storage.History, error) {
	connection := kube.NewConnection(run.Config.Kube)
	cluster, _ := connection.ForPreview(log.Muted(ctx), run.Config.PreviewMode)
	if cluster == nil {
		return nil, errors.New("there is no cluster to read")
	}
	histories := map[storage.Reader]storage.History{}
	for _, driver := range []string{"secret", "configmap"} {
		reader, wanted := storage.Reader{Cluster: cluster, Driver: driver}, storage.Labels{storage.StackLabel: object.Digest(urn.Stack(run.Provider.URN))}
		heads, err := reader.Find(ctx, wanted)
		if target, _ := connection.Target(); apierrors.IsForbidden(err) {
			// Credentials for one namespace can list no more than that.
			reader.Release.Namespace = cmp.Or(run.Config.Namespace, target.Namespace)
			heads, err = reader.Find(ctx, wanted)
		}
		if err != nil && (driver == run.Config.Driver || !apierrors.IsForbidden(err)) {
			return nil, err
		}
		for _, head := range heads {
			reader.Release = head.Release
			histories[reader] = append(histories[reader], head)
		}
	}
	maps.DeleteFunc(histories, func(_ storage.Reader, history storage.History) bool {
		return len(history.Alive()) == 0 || writerOf(run, history) == storage.OtherProvider
	})
	return histories, nil
}

func writerOf(run *Run, history storage.History) storage.Writer {
	return history.Marks().WriterBeside(object.Digest(run.Provider.ID), run.Provider.defaultName())
}

// removalOf plans the uninstall of a release by its records alone.
func removalOf(ctx context.Context, run *Run, reader storage.Reader, history storage.History) (r removal, err error) {
	s, err := release.FromRecords(ctx, reader, history)
	if err != nil {
		return removal{}, err
	}
	s.Policy.Consent = run.consent.of(nil)
	if protects, err := strconv.ParseBool(history.Marks()[storage.ProtectDataLabel]); err == nil {
		s.Policy.Consent = run.consent.of(&protects)
	}
	r.cause = fmt.Sprintf("uninstalling release %s deletes", s.Release)
	if writerOf(run, history) == storage.OtherVersion {
		r.cause = "unless it belongs to a stack of this name in another backend, " + r.cause
	}
	r.strict = strictOf(run, input.None())
	if flags := run.Flags; len(flags.Targets)+len(flags.Excludes) > 0 {
		// Without its URN, nothing says whether the release is among those that go.
		s.Policy.Consent = plan.Consent{All: true}
	}
	r.uninstall, err = previewUninstall(ctx, s)
	if err != nil {
		return removal{}, err
	}
	names := &redact.Set{}
	for _, step := range r.uninstall.Steps() {
		// What a controller makes is often named after the object that asked for it.
		for _, key := range slices.Concat(step.Contents, step.Data, []object.Key{step.Key()}) {
			if s.Prior.SecretNames && key.Name != s.Release.Name {
				names.Add(key.Name)
			}
		}
	}
	// Without the state, nothing says which fields are secret.
	r.masks = review.Masks{Secret: []diff.Fields{{diff.Everything: {""}}}, Texts: names}
	r.release = review.Release{Name: s.Release.String()}
	r.cluster = reader.Cluster
	r.secretNames = s.Prior.SecretNames
	return r, nil
}

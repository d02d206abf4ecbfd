package release

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func observeForUninstall(ctx context.Context, s Spec, o Observed) (Observed, error) {
	o.NotOurs = len(o.History) > 0 && !holds(s.Prior, o.History)
	if o.NotOurs {
		if s.Mode == Apply {
			sayNotOurs(ctx, s.Release, o.History)
		}
		return o, nil
	}
	var err error
	o.InEffect, err = open(ctx, o.Storage, o.History.InEffect())
	return o, err
}

// A backup that a destroy made longer ago than this is too old to go on from.
const destroyLifetime = time.Hour

// destroyProgress goes on with the destroy that a record names, unless the release may have been in use since.
// Otherwise it names a new one.
func destroyProgress(latest storage.Head, updated int64, now time.Time) plan.Progress {
	progress := plan.Progress{Revision: latest.Revision, Attempt: latest.Labels[storage.DestroyLabel], Removing: latest.Removing()}
	occasion := fmt.Sprintf("%d.%d.", latest.Revision, updated)
	text, sameOccasion := strings.CutPrefix(progress.Attempt, occasion)
	began, _ := strconv.ParseInt(text, 10, 64)
	isRecent := sameOccasion && now.Sub(time.UnixMilli(began)) < destroyLifetime
	if progress.Removing || isRecent {
		progress.Pre = latest.Labels.Ran("pre-delete")
		progress.Post = latest.Labels.Ran("post-delete")
	} else {
		progress.Attempt = occasion + strconv.FormatInt(now.UnixMilli(), 10)
	}
	return progress
}

// FromRecords asks for the preview of an uninstall by a release's records alone, for a run in which the engine shows no state.
func FromRecords(ctx context.Context, reader storage.Reader, history storage.History) (Spec, error) {
	marks := history.Marks()
	s := Spec{
		Goal: Uninstall, Mode: Preview, Release: reader.Release, Driver: reader.Driver, Cluster: Cluster{Client: reader.Cluster},
		Prior: &State{Instance: marks[storage.InstanceLabel], SecretNames: marks[storage.NamesLabel] != storage.PlainNames},
	}
	s.Policy.CRDs.Delete = marks[storage.CRDDeleteLabel]
	var err error
	if s.Policy.CRDs.Delete == plan.Always {
		s.Prior.Folder, err = installedFolder(ctx, reader.Cluster, reader.Release)
	}
	return s, err
}

// installedFolder returns the IDs of the CRDs that a release's crds/ has put in the cluster.
func installedFolder(ctx context.Context, cluster *kube.Client, release object.Release) ([]string, error) {
	api, err := cluster.API(ctx, object.CRD.WithVersion("v1"))
	if err != nil {
		return nil, err
	}
	crds, err := cluster.Heads(api, "").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, crd := range crds.Items {
		if _, templated := object.OwnerOf(&crd); !templated && crd.Annotations[object.InstalledBy] == release.String() {
			ids = append(ids, object.Key{GroupKind: object.CRD, Name: crd.Name}.ID())
		}
	}
	return ids, nil
}

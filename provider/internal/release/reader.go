package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"helm.sh/helm/v3/pkg/storage"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Reader reads the records of one release.
type Reader struct {
	Cluster *kube.Client
	Release object.Release
	// Driver is "secret" or "configmap".
	Driver string
}

// Other returns the reader of the other driver.
func (r Reader) Other() Reader {
	r.Driver = map[string]string{"secret": "configmap", "configmap": "secret"}[r.Driver]
	return r
}

// API is the kind of object that holds the records.
func (r Reader) API() kube.API {
	return kube.API{GroupVersionKind: schema.GroupVersionKind{Version: "v1"}, Resource: r.Driver + "s", Namespaced: true}
}

// Key is the name of the Secret or ConfigMap that holds a revision.
func (r Reader) Key(revision int) string {
	return fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, r.Release.Name, revision)
}

// History lists the release's records.
func (r Reader) History(ctx context.Context) (History, error) {
	return r.Find(ctx, Labels{"name": r.Release.Name})
}

// Find lists the records that have the given labels, of any release in the namespace, or in the cluster if there is none.
func (r Reader) Find(ctx context.Context, wanted Labels) (History, error) {
	selector := labels.Merge(labels.Set(wanted), labels.Set{"owner": "helm"})
	list, err := r.Cluster.Heads(r.API(), r.Release.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, fmt.Errorf("reading the records of release %s: %w", r.Release, err)
	}
	var history History
	for _, item := range list.Items {
		revision, _ := strconv.Atoi(item.Labels["version"])
		history = append(history, Head{
			Release: object.Release{Namespace: item.Namespace, Name: item.Labels["name"]}, Revision: revision, Status: item.Labels["status"],
			Labels: item.Labels, Created: item.CreationTimestamp.Time, Stamp: item.ResourceVersion,
		})
	}
	slices.SortFunc(history, func(a, b Head) int { return cmp.Compare(a.Revision, b.Revision) })
	return history, nil
}

// Load reads a record, without parsing its manifest.
func (r Reader) Load(ctx context.Context, revision int) (*Record, error) {
	// The drivers' Get panics on a damaged record.
	found, err := r.HelmDriver(ctx, r.Cluster.Typed.CoreV1()).Query(map[string]string{"owner": "helm", "name": r.Release.Name, "version": strconv.Itoa(revision)})
	if err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, r.Release, err)
	}
	if len(found) == 0 || found[0].Info == nil {
		return nil, fmt.Errorf("revision %d of release %s is damaged: restore or delete the %s %s", revision, r.Release, r.Driver, r.Key(revision))
	}
	delete(found[0].Labels, "modifiedAt")
	return &Record{helm: found[0]}, nil
}

// Open is Load with the record's objects and hooks.
func (r Reader) Open(ctx context.Context, revision int) (*Record, error) {
	record, err := r.Load(ctx, revision)
	if err != nil {
		return nil, err
	}
	catalog, err := r.Cluster.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if err := record.Parse(catalog.Scope); err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, r.Release, err)
	}
	return record, nil
}

// Likeness is the object that will hold a revision, as far as admission cares. labels are the user's.
func (r Reader) Likeness(revision int, labels map[string]string) object.Object {
	key := object.Key{GroupKind: object.Secret, Namespace: r.Release.Namespace, Name: r.Key(revision)}
	if r.API().Resource == "configmaps" {
		key.GroupKind = object.ConfigMap
	}
	o := key.Stub()
	o.Source = "Helm's record"
	all := map[string]string{"name": r.Release.Name, "owner": "helm", "status": Deployed, "version": strconv.Itoa(revision)}
	maps.Copy(all, labels)
	o.SetLabels(all)
	o.Object["data"] = map[string]any{"release": ""}
	if o.Kind() == object.Secret {
		o.Object["type"] = "helm.sh/release.v1"
	}
	return o
}

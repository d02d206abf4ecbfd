package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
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

// Beside returns the reader of the namespace that holds a record.
func (r Reader) Beside(head Head) Reader {
	r.Release = head.Release
	return r
}

// InConfigMaps reports whether the records are in ConfigMaps, and not in Secrets.
func (r Reader) InConfigMaps() bool { return r.Driver == "configmap" }

// API is the kind of object that holds the records.
func (r Reader) API() kube.API {
	return kube.API{GroupVersionKind: schema.GroupVersionKind{Version: "v1"}, Resource: r.Driver + "s", Namespaced: true}
}

// Key is the name of the Secret or ConfigMap that holds a revision.
func (r Reader) Key(revision int) string {
	return fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Release.Name, revision)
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
	meta, encoded, err := r.read(ctx, revision)
	if err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, r.Release, err)
	}
	record, err := decode(encoded)
	if err != nil {
		// The cause may quote the record.
		return nil, fmt.Errorf("revision %d of release %s is damaged: restore or delete the %s %s", revision, r.Release, r.Driver, r.Key(revision))
	}
	record.Helm.Labels = meta.Labels
	delete(record.Helm.Labels, "modifiedAt")
	return record, nil
}

// read lists a revision by its labels, which takes no other right than History does.
func (r Reader) read(ctx context.Context, revision int) (meta metav1.ObjectMeta, encoded []byte, err error) {
	options := metav1.ListOptions{LabelSelector: labels.Set{"owner": "helm", "name": r.Release.Name, "version": strconv.Itoa(revision)}.String()}
	if core := r.Cluster.Typed.CoreV1(); r.InConfigMaps() {
		var list *corev1.ConfigMapList
		if list, err = core.ConfigMaps(r.Release.Namespace).List(ctx, options); err == nil && len(list.Items) > 0 {
			return list.Items[0].ObjectMeta, []byte(list.Items[0].Data[DataKey]), nil
		}
	} else {
		var list *corev1.SecretList
		if list, err = core.Secrets(r.Release.Namespace).List(ctx, options); err == nil && len(list.Items) > 0 {
			return list.Items[0].ObjectMeta, list.Items[0].Data[DataKey], nil
		}
	}
	return meta, nil, cmp.Or(err, errNoRecord)
}

var errNoRecord = errors.New("its record was not found")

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
	record.Objects, err = object.ParseManifest(record.Helm.Manifest)
	if err == nil {
		record.Hooks, err = parseHooks(record.Helm)
	}
	if err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, r.Release, err)
	}
	all := record.All()
	object.Place(all, record.Helm.Namespace, object.Scopes(catalog.Scope).With(all))
	record.GeneratedSecrets = generatedSecrets(record)
	return record, nil
}

// Placeholder is the object that will hold a revision, as far as admission cares. labels are the user's.
func (r Reader) Placeholder(revision int, labels map[string]string) object.Object {
	key := object.Key{GroupKind: object.Secret, Namespace: r.Release.Namespace, Name: r.Key(revision)}
	if r.InConfigMaps() {
		key.GroupKind = object.ConfigMap
	}
	o := key.Stub()
	o.Source = "Helm's record"
	all := map[string]string{"name": r.Release.Name, "owner": "helm", "status": Deployed, "version": strconv.Itoa(revision)}
	maps.Copy(all, labels)
	o.SetLabels(all)
	o.Object["data"] = map[string]any{DataKey: ""}
	if o.Kind() == object.Secret {
		o.Object["type"] = SecretType
	}
	return o
}

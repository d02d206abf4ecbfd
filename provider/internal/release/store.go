package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Store reads and writes the records of one release.
type Store struct {
	Cluster *kube.Client
	Release object.Release
	// Driver is "secret" or "configmap".
	Driver string
}

// Other returns the store of the other driver.
func (s Store) Other() Store {
	s.Driver = map[string]string{"secret": "configmap", "configmap": "secret"}[s.Driver]
	return s
}

func (s Store) heads() metadata.ResourceInterface {
	return s.Cluster.Metadata.Resource(schema.GroupVersionResource{Version: "v1", Resource: s.Driver + "s"}).Namespace(s.Release.Namespace)
}

func (s Store) key(revision int) string {
	return fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, s.Release.Name, revision)
}

// History lists the release's records.
func (s Store) History(ctx context.Context) (History, error) {
	return s.Find(ctx, Labels{"name": s.Release.Name})
}

// Find lists the records of any release in the namespace that have the given labels.
func (s Store) Find(ctx context.Context, wanted Labels) (History, error) {
	list, err := s.heads().List(ctx, metav1.ListOptions{LabelSelector: labels.Merge(labels.Set(wanted), labels.Set{"owner": "helm"}).String()})
	if err != nil {
		return nil, fmt.Errorf("reading the records of release %s: %w", s.Release, err)
	}
	var history History
	for _, item := range list.Items {
		revision, _ := strconv.Atoi(item.Labels["version"])
		history = append(history, Head{
			Name: item.Labels["name"], Revision: revision, Status: item.Labels["status"],
			Labels: item.Labels, Created: item.CreationTimestamp.Time, Stamp: item.ResourceVersion,
		})
	}
	slices.SortFunc(history, func(a, b Head) int { return cmp.Compare(a.Revision, b.Revision) })
	return history, nil
}

// Load reads a record, without parsing its manifest.
func (s Store) Load(ctx context.Context, revision int) (*Record, error) {
	// The drivers' Get panics on a damaged record.
	found, err := s.driver(ctx).Query(map[string]string{"owner": "helm", "name": s.Release.Name, "version": strconv.Itoa(revision)})
	if err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, s.Release, err)
	}
	if len(found) == 0 || found[0].Info == nil {
		return nil, fmt.Errorf("revision %d of release %s is damaged: restore or delete the %s %s", revision, s.Release, s.Driver, s.key(revision))
	}
	delete(found[0].Labels, "modifiedAt")
	return &Record{helm: found[0]}, nil
}

// Open is Load with the record's objects and hooks.
func (s Store) Open(ctx context.Context, revision int) (*Record, error) {
	record, err := s.Load(ctx, revision)
	if err != nil {
		return nil, err
	}
	catalog, err := s.Cluster.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if err := record.Parse(catalog.Scope); err != nil {
		return nil, fmt.Errorf("reading revision %d of release %s: %w", revision, s.Release, err)
	}
	return record, nil
}

// Create stores a new revision.
func (s Store) Create(ctx context.Context, record *Record) error {
	record.Labels()[RevisionLabel] = strconv.Itoa(record.Revision())
	err := s.driver(ctx).Create(s.key(record.Revision()), record.helm)
	if errors.Is(err, driver.ErrReleaseExists) {
		// Either our own request arrived twice, or a tool that takes no lock got in first.
		if stored, loadErr := s.Load(ctx, record.Revision()); loadErr == nil && stored.Started().Equal(record.Started()) {
			return nil
		}
		return fmt.Errorf("another tool has just written revision %d of release %s: try again when it has finished", record.Revision(), s.Release)
	}
	return s.writing(record.Revision(), err)
}

// Save stores the changes to a revision.
func (s Store) Save(ctx context.Context, record *Record) error {
	return s.writing(record.Revision(), s.driver(ctx).Update(s.key(record.Revision()), record.helm))
}

// Label sets labels on a record, at a fraction of the cost of Save.
func (s Store) Label(ctx context.Context, record *Record, changes Labels) error {
	maps.Copy(record.Labels(), changes)
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"labels": changes}})
	if err == nil {
		_, err = s.heads().Patch(ctx, s.key(record.Revision()), types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return s.writing(record.Revision(), err)
}

// Delete removes records, in the order given.
func (s Store) Delete(ctx context.Context, history History) error {
	for _, head := range history {
		if err := s.heads().Delete(ctx, s.key(head.Revision), metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return s.writing(head.Revision, err)
		}
	}
	return nil
}

func (s Store) writing(revision int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing revision %d of release %s: %w", revision, s.Release, err)
}

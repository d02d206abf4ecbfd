// Package store writes a release's records, and holds the lock under which that is done.
package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Store reads and writes the records of one release.
type Store struct {
	storage.Reader
	Writer *write.Client
}

func (s Store) heads() metadata.ResourceInterface {
	return s.Writer.Heads(s.API(), s.Release.Namespace)
}

// Create stores a new revision.
func (s Store) Create(ctx context.Context, record *storage.Record) error {
	record.Labels()[storage.RevisionLabel] = strconv.Itoa(record.Revision())
	record.Labels().Apply(record.Labels().Unsalted())
	err := s.put(ctx, record, true)
	if apierrors.IsAlreadyExists(err) {
		// Either our own request arrived twice, or a tool that takes no lock got in first.
		if stored, loadErr := s.Load(ctx, record.Revision()); loadErr == nil && stored.Helm.Info.LastDeployed.Equal(record.Helm.Info.LastDeployed) {
			return nil
		}
		return fmt.Errorf("another tool has just written revision %d of release %s: try again when it has finished", record.Revision(), s.Release)
	}
	return s.writing(record.Revision(), err)
}

// Save stores the changes to a revision.
func (s Store) Save(ctx context.Context, record *storage.Record) error {
	record.Labels().Apply(record.Labels().Unsalted())
	return s.writing(record.Revision(), s.put(ctx, record, false))
}

// put writes the object that holds a record, with the labels that Helm's drivers give it.
func (s Store) put(ctx context.Context, record *storage.Record, isNew bool) error {
	encoded, err := record.Encode()
	if err != nil {
		return err
	}
	meta := metav1.ObjectMeta{Name: s.Key(record.Revision()), Labels: maps.Clone(record.Labels())}
	maps.Copy(meta.Labels, storage.Labels{"name": s.Release.Name, "owner": "helm", "status": record.Status(), "version": strconv.Itoa(record.Revision())})
	if now := strconv.FormatInt(time.Now().Unix(), 10); isNew {
		meta.Labels["createdAt"] = now
	} else {
		meta.Labels["modifiedAt"] = now
	}
	var holder runtime.Object = &corev1.Secret{ObjectMeta: meta, Type: storage.SecretType, Data: map[string][]byte{storage.DataKey: encoded}}
	if s.InConfigMaps() {
		holder = &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{storage.DataKey: string(encoded)}}
	}
	request := s.Writer.Core.Post()
	if !isNew {
		request = s.Writer.Core.Put().Name(meta.Name)
	}
	return request.UseProtobufAsDefault().Namespace(s.Release.Namespace).Resource(s.API().Resource).Body(holder).SetHeader("Accept", onlyMetadata).Do(ctx).Error()
}

// onlyMetadata spares the server sending a whole record back.
const onlyMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"

// Label changes the labels of a record, at a fraction of the cost of Save.
func (s Store) Label(ctx context.Context, record *storage.Record, changes storage.Labels) error {
	record.Labels().Apply(changes)
	return s.LabelRevision(ctx, record.Revision(), changes)
}

// LabelRevision is Label for a record that has not been loaded.
func (s Store) LabelRevision(ctx context.Context, revision int, changes storage.Labels) error {
	if len(changes) == 0 {
		return nil
	}
	labels := map[string]any{}
	for label, value := range changes {
		labels[label] = value
		if value == "" {
			labels[label] = nil
		}
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"labels": labels}})
	if err == nil {
		_, err = s.heads().Patch(ctx, s.Key(revision), types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if apierrors.IsForbidden(err) {
		err = s.relabel(ctx, revision, changes)
	}
	return s.writing(revision, err)
}

// relabel changes labels with the rights that Helm needs, which don't include patching.
func (s Store) relabel(ctx context.Context, revision int, changes storage.Labels) error {
	records := s.Writer.Resource(s.API(), s.Release.Namespace)
	stored, err := records.Get(ctx, s.Key(revision), metav1.GetOptions{})
	if err != nil {
		return err
	}
	labels := storage.Labels(stored.GetLabels())
	labels.Apply(changes)
	stored.SetLabels(labels)
	// Like the patch and Helm's own updates, this doesn't depend on the version, so a repeated request does no harm.
	stored.SetResourceVersion("")
	_, err = records.Update(ctx, stored, metav1.UpdateOptions{})
	return err
}

// Delete removes records, in the order given.
func (s Store) Delete(ctx context.Context, history storage.History) error {
	for _, head := range history {
		if err := s.heads().Delete(ctx, s.Key(head.Revision), metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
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

// Gather copies those of a history's records that are kept in another namespace into the release's own.
// The originals stay, since they are another tool's.
func (s Store) Gather(ctx context.Context, history storage.History) error {
	for _, head := range history {
		if head.Release == s.Release {
			continue
		}
		record, err := s.Beside(head).Load(ctx, head.Revision)
		if err != nil {
			return err
		}
		if err := s.put(ctx, record, true); !apierrors.IsAlreadyExists(err) && err != nil {
			return s.writing(head.Revision, err)
		}
	}
	return nil
}

package release

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// requireOwnNamespace refuses records that another tool keeps in this namespace for a release in another, as Flux does.
// A revision made here would be a second copy of that release, and would orphan the first.
func requireOwnNamespace(ctx context.Context, reader storage.Reader, history storage.History) error {
	here := reader.Release
	latest := history.Alive().Latest()
	if !isAnotherTools(latest) || latest.Release != here {
		return nil
	}
	record, err := reader.Open(ctx, latest.Revision)
	if err != nil {
		return err
	}
	deployedIn := record.Helm.Namespace
	if deployedIn == "" || deployedIn == here.Namespace {
		return nil
	}
	if restored, err := isRestoredCopy(ctx, reader, record); restored || err != nil {
		return err
	}
	return fmt.Errorf("release %s is deployed in namespace %s, and only its records are in %s: set `namespace` to %s and takeOwnership to upgrade it in place",
		here.Name, deployedIn, here.Namespace, deployedIn)
}

func isAnotherTools(head storage.Head) bool { return head.Revision != 0 && !head.Ours() }

// isRestoredCopy reports a record that was copied to the reader's namespace together with its objects.
func isRestoredCopy(ctx context.Context, reader storage.Reader, record *storage.Record) (bool, error) {
	original := object.Release{Namespace: record.Helm.Namespace, Name: reader.Release.Name}
	declared := object.Index(record.Objects)
	var copies []object.Object
	for key := range declared {
		here := key
		here.Namespace = reader.Release.Namespace
		if _, isDeclared := declared[here]; key.Namespace == original.Namespace && !isDeclared {
			copies = append(copies, here.Stub())
		}
	}
	found, err := live.Heads(ctx, reader.Cluster, copies)
	for _, entry := range found {
		if entry.Object == nil {
			continue
		}
		if owner, _ := object.OwnerOf(entry.Object); owner == original {
			return true, err
		}
	}
	return false, err
}

// findRecordsElsewhere is for a new resource that meets the release's objects without their records. It returns those in
// effect that another tool keeps in another namespace, or none if the credentials may not look.
func findRecordsElsewhere(ctx context.Context, s Spec, o Observed, c plan.Change) (storage.History, error) {
	isNew := s.Prior == nil && o.Readable && len(o.History) == 0
	if !isNew || !c.FindsOwnObjects() {
		return nil, nil
	}
	histories, err := historiesEverywhere(ctx, o.Storage)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	var found storage.History
	for _, history := range histories {
		latest := history.Alive().Latest()
		if !isAnotherTools(latest) || latest.Created.Before(found.Latest().Created) {
			continue
		}
		// A damaged record is most likely that of a namesake, and no reason to fail.
		record, err := o.Storage.Beside(latest).Load(ctx, latest.Revision)
		if err == nil && record.Helm.Namespace == s.Release.Namespace {
			found = history.InEffect()
		}
	}
	if len(found) > 0 {
		log.Warn(ctx, "the records of release %s are in namespace %s, and adopting it copies them. Stop the tool that keeps them there, "+
			"or it may still upgrade or uninstall the release: suspend a Flux HelmRelease, and then delete it", s.Release, found.Latest().Release.Namespace)
	}
	return found, err
}

// historiesEverywhere lists the records of each release that has the name of the reader's, in whichever namespace.
func historiesEverywhere(ctx context.Context, reader storage.Reader) (map[object.Release]storage.History, error) {
	reader.Release.Namespace = ""
	heads, err := reader.History(ctx)
	histories := map[object.Release]storage.History{}
	for _, head := range heads {
		histories[head.Release] = append(histories[head.Release], head)
	}
	return histories, err
}

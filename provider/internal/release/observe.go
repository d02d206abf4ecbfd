package release

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Observed is what the cluster says of a release.
type Observed struct {
	// Storage reads the records, with the driver that has them.
	Storage storage.Reader
	History storage.History
	// Readable is false in a preview that has only the state to go by. Its History is then made up from that.
	Readable bool
	// Forbidden says that this is because the credentials may not list the records.
	Forbidden bool
	Identity  Identity

	// Adopts says that a Deploy takes the release from someone else.
	Adopts bool
	// NotOurs says that the release in the state has passed to someone else, and is to be left alone.
	NotOurs bool
	// Terminating says that the deletion of the chart's own Namespace, which takes the records along, has not finished.
	Terminating bool

	// InEffect holds the records whose objects may exist, the oldest first. FindDrift needs only the newest.
	InEffect []*storage.Record
}

// observe reads the history, settles whose release it is, and opens the records in effect.
func observe(ctx context.Context, s Spec) (Observed, error) {
	o, err := observeHistory(ctx, s)
	if err != nil {
		return Observed{}, err
	}
	if !o.Readable {
		return o, nil
	}
	if s.Goal == FindDrift {
		return observeForDrift(ctx, s, o)
	}
	if s.Mode == Apply {
		// The releases that went before may have brought APIs, or taken them along.
		if _, err := s.Cluster.Client.DiscoveredSince(ctx, s.Began); err != nil {
			return o, err
		}
	}
	if s.Goal == Uninstall {
		return observeForUninstall(ctx, s, o)
	}
	if err := requireOwnNamespace(ctx, o.Storage, o.History); err != nil {
		return o, err
	}
	o.Adopts, err = admit(s, o.History)
	if err != nil {
		return o, err
	}
	o.InEffect, err = open(ctx, o.Storage, o.History.InEffect())
	return o, err
}

// observeHistory lists the records and identifies the cluster. A preview that can't list them goes by the state.
func observeHistory(ctx context.Context, s Spec) (Observed, error) {
	if s.offline() {
		return fromState(s), nil
	}
	o, err := listHistory(ctx, s)
	if err != nil {
		return o, err
	}
	if uninstall := s.Replaces.Uninstall; uninstall != nil && uninstall.Request.Release == s.Release {
		o.History = nil
	}
	if s.elsewhere != nil {
		o.History = s.elsewhere
	}
	if s.Goal == Uninstall && s.Mode != Apply {
		// Its caller has chosen the cluster, perhaps with no state that names one.
		return o, nil
	}
	o.Identity, err = identify(ctx, s, o)
	return o, err
}

// listHistory turns to the state only if it must, since that takes a slow digest.
func listHistory(ctx context.Context, s Spec) (Observed, error) {
	if s.unknownName() {
		return fromState(s), nil
	}
	reader, history, err := findHistory(ctx, s)
	if err == nil {
		return Observed{Storage: reader, History: history, Readable: true}, nil
	}
	o := fromState(s)
	if s.Mode != Apply && apierrors.IsForbidden(err) {
		o.Forbidden = true
		return o, nil
	}
	return o, err
}

// History lists the release's records, under whichever driver has them.
func History(ctx context.Context, s Spec) (storage.History, error) {
	_, history, err := findHistory(ctx, s)
	return history, err
}

// findHistory goes on with the other driver if that holds the records, since two sets of records would share one set of objects.
func findHistory(ctx context.Context, s Spec) (storage.Reader, storage.History, error) {
	reader := s.reader()
	history, err := reader.History(ctx)
	if err != nil || len(history) > 0 {
		return reader, history, err
	}
	history, err = reader.Other().History(ctx)
	switch {
	case apierrors.IsForbidden(err):
		return reader, nil, nil
	case len(history) > 0:
		return reader.Other(), history, nil
	}
	return reader, nil, err
}

func (s Spec) reader() storage.Reader {
	return storage.Reader{Cluster: s.Cluster.Client, Release: s.Release, Driver: s.Driver}
}

// fromState is what the prior state says of the release, without a look at the cluster.
func fromState(s Spec) Observed {
	o := Observed{Storage: s.reader()}
	if s.Prior != nil {
		o.History = s.Prior.history()
		o.Identity = s.Prior.Cluster
	}
	return o
}

// open reads records with their objects. The data of their Secrets is kept out of ctx's messages.
func open(ctx context.Context, reader storage.Reader, heads storage.History) ([]*storage.Record, error) {
	records, err := kube.Map(ctx, heads, func(head storage.Head) (*storage.Record, error) {
		return reader.Beside(head).Open(ctx, head.Revision)
	})
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		for _, o := range record.Objects {
			log.Secrets(ctx).AddObject(o.Unstructured)
		}
	}
	return records, nil
}

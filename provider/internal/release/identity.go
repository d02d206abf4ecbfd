package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Identity tells one cluster from another. UID is empty where kube-system can't be read.
type Identity struct {
	Server string `json:"server"`
	UID    string `json:"uid"`
	// Follows stands for the kubeconfig whose current context led there, or says that none did. It is empty if that is unknown.
	Follows string `json:"follows,omitempty"`
}

// ErrWrongCluster means that the kubeconfig leads to a cluster other than the release's.
var ErrWrongCluster = errors.New("this is not the release's cluster")

// RequireOwnCluster fails if the cluster can be shown not to be that of the prior state.
func RequireOwnCluster(ctx context.Context, s Spec) error {
	s.Goal = Deploy
	s.Mode = Preview
	s.Render.UnknownName = false
	_, err := observeHistory(ctx, s)
	return err
}

// identify says which cluster this is, and fails unless it is the one that the release is in.
func identify(ctx context.Context, s Spec, o Observed) (Identity, error) {
	uid, err := s.Cluster.Client.UID(ctx)
	now := Identity{Server: s.Cluster.Client.Server, UID: uid, Follows: s.Cluster.Follows}
	if err != nil || s.Prior == nil {
		return now, err
	}
	was := s.Prior.Cluster
	switch {
	case isSameCluster(s, o, now):
		now.UID = cmp.Or(now.UID, was.UID)
		return now, nil
	case was.Server == now.Server:
		return now, fmt.Errorf("%w: release %s was installed on an earlier cluster at %s. "+
			"If that one is gone, set the provider's deleteUnreachable and run `pulumi refresh --run-program`", ErrWrongCluster, s.Release, now.Server)
	}
	return now, fmt.Errorf("%w: release %s is on the cluster at %s, and the kubeconfig now leads to another cluster at %s (%s). "+
		"Switch back, or name the first in helmchain's `context` or `kubeconfig`. To move the release, change one of those, without --replace",
		ErrWrongCluster, s.Release, was.Server, now.Server, s.Cluster.Destination)
}

// isSameCluster compares the UIDs. Without both, anything that speaks for the cluster is enough.
func isSameCluster(s Spec, o Observed, now Identity) bool {
	was := s.Prior.Cluster
	hasRecords := s.Prior.Instance != "" && o.History.Marks()[storage.InstanceLabel] == s.Prior.Instance
	if was.UID != "" && now.UID != "" {
		// A restored copy has the records too, but only the user can say that it has taken the original's place.
		return was.UID == now.UID || hasRecords && s.Cluster.Named
	}
	return hasRecords || was.Server == now.Server || !o.Readable
}

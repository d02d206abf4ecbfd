package release

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Identity tells one cluster from another. UID is empty where kube-system can't be read.
type Identity struct {
	Server string `json:"server"`
	UID    string `json:"uid"`
	// Follows stands for the kubeconfig whose current context led there, or says that none did. An earlier version left it empty.
	Follows string `json:"follows,omitempty"`
}

// ErrWrongCluster means that the kubeconfig leads to a cluster other than the release's.
var ErrWrongCluster = errors.New("this is not the release's cluster")

// Identify checks that the cluster is the one that the release is in. marks are nil if its records can't be read.
func (t *Task) Identify(ctx context.Context, marks storage.Labels, readable bool) (Identity, error) {
	uid, err := t.Cluster.UID(ctx)
	now := Identity{Server: t.Cluster.Server, UID: uid, Follows: t.Follows}
	if err != nil || t.Prior == nil {
		return now, err
	}
	was := t.Prior.Cluster
	found := t.Prior.Instance != "" && marks[storage.InstanceLabel] == t.Prior.Instance
	same := found || was.Server == now.Server || !readable
	if was.UID != "" && now.UID != "" {
		// A restored copy has the records too, but only the user can say that it has taken the original's place.
		same = was.UID == now.UID || found && t.NamedCluster
	}
	switch {
	case same:
		if now.UID == "" {
			now.UID = was.UID
		}
		return now, nil
	case was.Server == now.Server:
		return now, fmt.Errorf("%w: release %s was installed on an earlier cluster at %s. "+
			"If that one is gone, set the provider's deleteUnreachable and run `pulumi refresh --run-program`", ErrWrongCluster, t.Release, now.Server)
	}
	return now, fmt.Errorf("%w: release %s is on the cluster at %s, and the kubeconfig now leads to another cluster at %s (%s). "+
		"Switch back, or name the first in helmchain's `context` or `kubeconfig`. To move the release, change one of those, without --replace",
		ErrWrongCluster, t.Release, was.Server, now.Server, t.Destination)
}

// RequireOwnCluster is Identify for a caller that has not read the records.
func (t *Task) RequireOwnCluster(ctx context.Context) error {
	history, err := t.History(ctx)
	if err == nil || apierrors.IsForbidden(err) {
		_, err = t.Identify(ctx, history.Marks(), err == nil)
	}
	return err
}

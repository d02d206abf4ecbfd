package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// Identity tells one cluster from another. UID is empty where kube-system can't be read.
type Identity struct {
	Server string `json:"server"`
	UID    string `json:"uid"`
}

// ErrWrongCluster means that the kubeconfig leads to a cluster other than the release's.
var ErrWrongCluster = errors.New("this is not the release's cluster")

// Refusal is the error for a release that is not this resource's to change.
type Refusal struct {
	// Release may not be uninstalled in this run either.
	Release object.Release
	text    string
}

func (r *Refusal) Error() string { return r.text }

// identify checks that the cluster is the one that the release is in. marks are nil if its records can't be read.
func (t *Task) identify(ctx context.Context, marks release.Labels, readable bool) (Identity, error) {
	uid, err := t.Cluster.UID(ctx)
	now := Identity{Server: t.Cluster.Server, UID: uid}
	if err != nil || t.Prior == nil {
		return now, err
	}
	was := t.Prior.Cluster
	found := t.Prior.Instance != "" && marks[release.InstanceLabel] == t.Prior.Instance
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
	return now, fmt.Errorf("%w: release %s is on the cluster at %s, and the kubeconfig now leads to another cluster at %s. "+
		"Switch the context back; to move the release, change the provider's kubeconfig, context or clusterIdentifier",
		ErrWrongCluster, t.Release, was.Server, now.Server)
}

// holds reports whether the live release is the very one in the resource's state.
func (t *Task) holds(history release.History) bool {
	return t.Prior != nil && len(history.Alive()) > 0 && history.Marks()[release.InstanceLabel] == t.Prior.Instance
}

// admit decides whether this resource may write to the release, and whether that is an adoption.
func (t *Task) admit(ctx context.Context, want *Want, history release.History) (adopts bool, err error) {
	if len(history.Alive()) == 0 {
		return false, t.refuseRename(ctx, want)
	}
	marks := history.Marks()
	switch {
	case t.holds(history):
		return t.Prior.Imported, nil
	case marks[release.OwnerLabel] == t.Owner.Resource, want.Successor && marks[release.StackLabel] == t.Owner.Stack:
		return false, nil
	case t.Settings.TakeOwnership:
		return true, nil
	}
	whose := "was made by another tool. Set takeOwnership to adopt it"
	if marks[release.StackLabel] == t.Owner.Stack {
		whose = "belongs to another resource of this stack. If you renamed or moved that resource, add its old name or parent to `aliases`; takeOwnership also adopts it"
	} else if marks[release.OwnerLabel] != "" {
		whose = "belongs to another Pulumi stack, or to this one under an earlier name. Set takeOwnership to move it here"
	}
	return false, &Refusal{Release: t.Release, text: fmt.Sprintf("release %s already exists and %s", t.Release, whose)}
}

// refuseRename catches a resource that was renamed without an alias while its release took its name from it.
// Pulumi would install this one and then uninstall the old.
func (t *Task) refuseRename(ctx context.Context, want *Want) error {
	if want.Orphaned == nil || t.Prior != nil {
		return nil
	}
	twins, err := t.store().Find(ctx, release.Labels{release.TwinLabel: want.Twin})
	if err != nil {
		return err
	}
	for _, twin := range twins {
		old := object.Release{Namespace: t.Release.Namespace, Name: twin.Name}
		if twin.Status != release.Superseded && old != t.Release && old != want.Replaces && want.Orphaned(ctx, old) {
			return &Refusal{Release: old, text: fmt.Sprintf(
				"this looks like release %s under a new name, and going on would uninstall that one. If you renamed the resource, "+
					"add its old name to `aliases`. If you do want a new release, set `name`", old)}
		}
	}
	return nil
}

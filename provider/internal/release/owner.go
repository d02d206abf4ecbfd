package release

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// holds reports whether the live release is the very one in a resource's state.
func holds(prior *State, history storage.History) bool {
	return prior != nil && len(history.Alive()) > 0 && history.Marks()[storage.InstanceLabel] == prior.Instance
}

// admit decides whether a resource may write to the release, and whether that is an adoption.
func admit(s Spec, history storage.History) (adopts bool, err error) {
	switch {
	case len(history.Alive()) == 0:
		return false, nil
	case holds(s.Prior, history):
		return s.Prior.Imported, nil
	case isEntitled(s, history):
		return false, nil
	case s.Policy.TakeOwnership:
		return true, nil
	}
	return false, fmt.Errorf("release %s already exists and %s", s.Release, whose(history.Marks(), s.Owner))
}

// isEntitled reports whether a release is the resource's although its state doesn't hold it. A URN doesn't settle that,
// since it is the same for stacks of one name in different backends or organisations.
func isEntitled(s Spec, history storage.History) bool {
	marks := history.Marks()
	replaced := s.Replaces.State
	replacesIt := replaced != nil && replaced.Instance != "" && replaced.Instance == marks[storage.InstanceLabel]
	switch {
	case replacesIt:
		return true
	case marks[storage.OwnerLabel] != s.Owner.Resource:
		return false
	case !marks.UnknownProvider():
		return marks[storage.ProviderLabel] == s.Owner.Provider
	}
	// Only an install that was killed is sure to be missing from its stack's state.
	missingFromStack := s.Prior == nil && replaced == nil && s.Replaces.StackRead
	return !missingFromStack || history.Latest().Status == storage.Pending(plan.Install)
}

// whose ends the sentence that refuses someone else's release.
func whose(marks storage.Labels, me Owner) string {
	sameURN := marks[storage.OwnerLabel] == me.Resource
	switch {
	case sameURN && marks.WriterBeside(me.Provider, me.DefaultProvider) == storage.OtherVersion:
		// The labels can't tell these two apart.
		return "was made under another version of the SDK: by this stack, in a run that was killed, or by a stack of the same name in another backend. " +
			"If it is this stack's, set takeOwnership for one update"
	case sameURN:
		return "belongs to a stack of the same name in another backend or organisation, or to an earlier state of this one. " +
			"Check which backend you are logged in to; takeOwnership moves the release here"
	case marks[storage.StackLabel] == me.Stack:
		return "belongs to another resource of this stack. If you renamed or moved that resource, add its old name or parent to `aliases`; takeOwnership also adopts it"
	case marks[storage.OwnerLabel] != "":
		return "belongs to another Pulumi stack, or to this one under an earlier name. Set takeOwnership to move it here"
	}
	return "was made by another tool. Set takeOwnership to adopt it"
}

// sayNotOurs tells the user that the release in the state has passed to someone else, unless it has been uninstalled.
func sayNotOurs(ctx context.Context, release object.Release, history storage.History) {
	if len(history.Alive()) > 0 {
		log.Info(ctx, "leaving release %s, which this resource no longer owns", release)
	}
}

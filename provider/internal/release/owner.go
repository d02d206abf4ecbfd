package release

import (
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// Holds reports whether the live release is the very one in the resource's state.
func (t *Task) Holds(history storage.History) bool {
	return t.Prior != nil && len(history.Alive()) > 0 && history.Marks()[storage.InstanceLabel] == t.Prior.Instance
}

// claim is what speaks for a resource whose state doesn't hold the release that it asks for.
type claim struct {
	Owner
	// replaced is the state of the resource that this one replaces, or nil. stackRead says that nil means there is none.
	replaced  *State
	stackRead bool
	hasState  bool
}

// entitles reports whether the release is the resource's all the same. A URN doesn't settle that,
// since it is the same for stacks of one name in different backends or organisations.
func (c claim) entitles(history storage.History) bool {
	marks := history.Marks()
	switch {
	case c.replaced != nil && c.replaced.Instance != "" && c.replaced.Instance == marks[storage.InstanceLabel]:
		return true
	case marks[storage.OwnerLabel] != c.Resource:
		return false
	case marks[storage.ProviderLabel] != "":
		return marks[storage.ProviderLabel] == c.Provider
	}
	// An earlier version named no provider. Only an install that was killed is sure to be missing from its stack's state.
	return history.Latest().Status == storage.Pending(plan.Install) || c.hasState || c.replaced != nil || !c.stackRead
}

// admit decides whether this resource may write to the release, and whether that is an adoption.
func (t *Task) admit(want *Want, history storage.History) (adopts bool, err error) {
	switch {
	case len(history.Alive()) == 0:
		return false, nil
	case t.Holds(history):
		return t.Prior.Imported, nil
	}
	c := claim{Owner: t.Owner, replaced: want.Replaces.State, stackRead: want.Replaces.StackRead, hasState: t.Prior != nil}
	marks := history.Marks()
	switch {
	case c.entitles(history):
		return false, nil
	case t.Policy.TakeOwnership:
		return true, nil
	}
	whose := "was made by another tool. Set takeOwnership to adopt it"
	switch {
	case marks[storage.OwnerLabel] == t.Owner.Resource && marks.WriterBeside(c.Provider, c.DefaultProvider) == storage.OtherVersion:
		// The labels can't tell these two apart.
		whose = "was made under another version of the SDK: by this stack, in a run that was killed, or by a stack of the same name in another backend. " +
			"If it is this stack's, set takeOwnership for one update"
	case marks[storage.OwnerLabel] == t.Owner.Resource:
		whose = "belongs to a stack of the same name in another backend or organisation, or to an earlier state of this one. " +
			"Check which backend you are logged in to; takeOwnership moves the release here"
	case marks[storage.StackLabel] == t.Owner.Stack:
		whose = "belongs to another resource of this stack. If you renamed or moved that resource, add its old name or parent to `aliases`; takeOwnership also adopts it"
	case marks[storage.OwnerLabel] != "":
		whose = "belongs to another Pulumi stack, or to this one under an earlier name. Set takeOwnership to move it here"
	}
	return false, fmt.Errorf("release %s already exists and %s", t.Release, whose)
}

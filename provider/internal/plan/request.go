// Package plan decides every write to and every deletion of a release's objects. It is pure.
//
// Install, upgrade, retry, rollback, repair and uninstall are all calls of Make. A preview prints the Change that Make
// returns, and an update carries it out.
package plan

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Operation is what is done to a release. Those that run hooks are named as in Helm's hook events.
type Operation string

// The operations. The first three make a revision.
const (
	Install   Operation = "install"
	Upgrade   Operation = "upgrade"
	Rollback  Operation = "rollback"
	Repair    Operation = "repair"
	Uninstall Operation = "delete"
)

// Request is all that Make goes by.
type Request struct {
	Operation Operation
	Release   object.Release
	// Predecessor is the release that this one replaces, if any.
	Predecessor object.Release
	// Stack identifies the Pulumi stack, and is noted on CRDs.
	Stack  string
	Policy Policy
	// Undo says that the operation takes back the newest revision, which has just failed.
	Undo bool
	// SparesEdits says that a repair only makes what is missing, since no refresh has shown the user any drift.
	SparesEdits bool
	// Found is what the cluster held when the attempt that is undone was planned.
	Found map[object.Key]Live

	// InEffect holds the revisions whose objects may exist, the oldest first: the last good one, and the attempts since.
	InEffect []Revision
	// Target is the revision to bring about. It is empty for an uninstall.
	Target Revision
	// Folder is the chart's crds/.
	Folder   Folder
	Progress Progress

	// Live is what the cluster holds. An object that it has no entry for is absent.
	Live map[object.Key]Live
	// Presumed holds the deployed objects as Pulumi's state has them, for a preview that can read neither them nor their records.
	Presumed map[object.Key]object.Object
	// Offline says that there is no cluster to ask, so that the revisions in effect are taken at their word.
	Offline bool
	// ReadOnly says that a preview's credentials can't deploy, so that the update may be able to read what they can't.
	ReadOnly bool
	// OwnsClaims says that a volume claim in the cluster belongs to one of the release's objects, as to a custom resource.
	OwnsClaims bool
	// MissingClaims holds those that a StatefulSet which is scaled down has never made.
	MissingClaims map[object.Key]bool
	// Leftovers are hooks that were found in the cluster. They may be of revisions that are long gone.
	Leftovers []object.Hook
	// ClaimUsers are the finished Jobs and Pods that mount a volume claim which is to be deleted.
	ClaimUsers []object.Object
	// PodsToAdopt are the pods beside a StatefulSet that may be halfway through its recreation.
	PodsToAdopt []object.Object
	// Orphaned holds, for each of the UnfinishedSets, what it has let go. Live has those objects.
	Orphaned map[object.Key][]object.Key
	// Storage is read for the StatefulSets whose claims follow their templates.
	Storage Storage
	// Owners holds those of the Dependents, and theirs. One that is gone is nil, and one that can't be read is left out.
	Owners map[types.UID]metav1.Object
	// Autoscalers are those in the cluster, where it matters, and UnknownAutoscalers the namespaces that may hide more.
	Autoscalers        []object.Object
	UnknownAutoscalers []string
	// Schemas, if set, gives that of a custom kind, or nil. It may take a request, and is seldom asked.
	Schemas func(schema.GroupKind) *validate.Schema
	// Admitted holds what a dry run has made of each update that has Rewritten fields, where the API server has answered.
	Admitted map[object.Key]object.Object
	// Rewritten holds, by object ID, the fields that came back changed from our own last write.
	Rewritten map[string][]string
	// Rivals holds the objects on which another release of the same run has designs.
	Rivals map[object.Key]Rival
}

// Policy is the user's say in what is written and deleted.
type Policy struct {
	TakeOwnership   bool
	Consent         Consent
	CreateNamespace bool
	DisableHooks    bool
	RunTests        bool
	Atomic          bool
	CRDs            CRDPolicy
	IgnoreDrift     drift.Rules
	// Recreate picks the objects that may be deleted and made again when an immutable field changes.
	Recreate []object.Selector
}

// Runs reports whether an operation runs the hooks of an event.
func (p Policy) Runs(event string, operation Operation) bool {
	if event == object.TestEvent {
		return p.RunTests && (operation == Install || operation == Upgrade)
	}
	return !p.DisableHooks && (event == "pre-"+string(operation) || event == "post-"+string(operation))
}

// CRDPolicy says when CRDs are upgraded and deleted.
type CRDPolicy struct {
	Upgrade string `json:"upgrade"`
	Delete  string `json:"delete"`
}

// The values of a CRDPolicy, besides its defaults.
const (
	Never  = "never"
	Always = "always"
)

// Revision is one revision's manifest and hooks.
type Revision struct {
	// Number is 0 for objects that have outlived their records.
	Number  int
	Objects []object.Object
	Hooks   []object.Hook
	// Deployed says that it once succeeded.
	Deployed bool
	// NamesOnly says that its record is gone or can't be read, so that its objects are little more than names.
	NamesOnly bool
	// With NamesOnly, HasClaims says that one of its objects has volume claims, and Claims holds those of its StatefulSets.
	HasClaims bool
	Claims    map[object.Key][]object.Key
	// GeneratedSecrets holds the Secrets that have values which its chart made up. It is nil if that is not known.
	GeneratedSecrets map[object.Key]bool
	// Existed holds the objects that were there before a revision that has not succeeded.
	Existed map[object.Key]bool
	// Generated, if set, gives the fields of a target that differ on every render. That takes a render, and is seldom asked.
	Generated func() diff.Fields
	// Dropped holds, by object ID, the fields that the API server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
}

// Progress is how far earlier tries of the same operation got.
type Progress struct {
	// Revision and Attempt are the same for each of those tries.
	Revision int
	Attempt  string
	// Pre and Post count the hooks that have finished.
	Pre, Post, Tests int
	// Removing says that an uninstall has begun to delete objects.
	Removing bool
}

// Live is what the cluster holds under one name.
type Live struct {
	// Object is a whole object or its metadata, and nil if there is none.
	Object metav1.Object
	// Unread, if set, is why the cluster can't say.
	Unread error
	// Immutable says that the API server has refused to update it to what it would accept as a new object.
	Immutable bool
	// Promised says that a dependency is about to bring it.
	Promised bool
	// Contents is what deleting a CRD or a Namespace would delete too, and UnknownContents why that is not known.
	Contents        []Content
	UnknownContents error
	// Dependents is the data that the garbage collector would take with it, and UnknownDependents why there may be more.
	Dependents        []Content
	UnknownDependents error
}

// Content is an instance of a CRD, an object in a Namespace, or one that another owns.
type Content struct {
	object.Key
	Object metav1.Object
	// Everywhere says that a controller puts one like it into every namespace.
	Everywhere bool
}

// Rival is another release of the same run that wants an object, or is about to delete it.
type Rival struct {
	Release object.Release
	Deletes bool
	// Precedes says that it is a dependency, and so has had its way before this release's turn.
	Precedes bool
}

func (l Live) exists() bool { return l.Object != nil }

// isHidden reports that the credentials may not read the object, and that nothing stands in for it.
func (l Live) isHidden() bool { return !l.exists() && apierrors.IsForbidden(l.Unread) }

func (l Live) terminating() bool { return l.exists() && l.Object.GetDeletionTimestamp() != nil }

// present reports an object that is there to stay.
func (l Live) present() bool { return l.exists() && !l.terminating() }

// Whole returns the live object, or nil if no more than its metadata was read.
func (l Live) Whole() *unstructured.Unstructured {
	whole, _ := l.Object.(*unstructured.Unstructured)
	return whole
}

func (l Live) content() map[string]any {
	if whole := l.Whole(); whole != nil {
		return whole.Object
	}
	return nil
}

// Reads returns the objects that Make must see whole, and those whose metadata is enough. It leaves out crds/ of a
// new revision, which has to be read before the chart is rendered.
func (r Request) Reads() (whole, heads []object.Object) {
	if r.Operation == Repair {
		return r.repairReads()
	}
	whole = slices.Concat(r.Target.Objects, object.HookObjects(r.hooksToRun(r.Target)))
	for _, revision := range r.InEffect {
		heads = append(heads, revision.Objects...)
		if r.Operation == Uninstall {
			heads = append(heads, object.HookObjects(revision.Hooks)...)
			whole = append(whole, object.HookObjects(r.hooksToRun(revision))...)
		} else {
			whole = append(whole, slices.DeleteFunc(slices.Clone(revision.Objects), func(o object.Object) bool { return !mayHoldAllocations(o) })...)
		}
	}
	switch {
	case r.Operation == Uninstall && r.Policy.CRDs.Delete == Always:
		heads = append(heads, r.Folder.Objects...)
	case r.createsNamespace():
		heads = append(heads, r.Release.NamespaceKey().Stub())
	}
	whole = firstOfEach(whole)
	return whole, firstOfEach(slices.Concat(whole, heads))[len(whole):]
}

func (r Request) events() (pre, post string) {
	return "pre-" + string(r.Operation), "post-" + string(r.Operation)
}

func (r Request) hooksFor(revision Revision, event string) []object.Hook {
	if !r.Policy.Runs(event, r.Operation) {
		return nil
	}
	return object.HooksFor(revision.Hooks, event)
}

func (r Request) hooksToRun(revision Revision) []object.Hook {
	pre, post := r.events()
	return slices.Concat(r.hooksFor(revision, pre), r.hooksFor(revision, post), r.hooksFor(revision, object.TestEvent))
}

// createsNamespace reports that the release's namespace is made if it is missing, since the first record needs it.
func (r Request) createsNamespace() bool {
	templated := slices.Contains(object.Keys(r.Target.Objects), r.Release.NamespaceKey())
	return r.Operation == Install && (r.Policy.CreateNamespace || templated)
}

// isRecorded reports that the release's objects have not outlived its records.
func (r Request) isRecorded() bool {
	return slices.ContainsFunc(r.InEffect, func(revision Revision) bool { return revision.Number > 0 })
}

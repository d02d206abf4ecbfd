package program

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// resource is what the run knows of one Release, by the call that found it out. The engine makes those calls in turn, and
// reaches a dependent only after them, so there is no lock.
type resource struct {
	urn urn.URN
	// chart comes from Construct. It is zero for a Release on its own.
	chart Declaration
	// reading comes from Construct too, and is nil unless the Chart looks unchanged.
	reading *reading
	// checked and stored come from Check. checked is nil if the engine has skipped that.
	checked *input.Inputs
	stored  stored
	// outcome comes from Create or Update, in a preview too.
	outcome  outcome
	progress progress
	account  account
	// console comes from Check.
	console Console
}

// Declaration is what the program says of a Chart besides its inputs.
type Declaration struct {
	// Declared is false for a Release on its own, which is never told whether the run is a preview.
	Declared, Preview bool
	// Parent is the component that it is in, if any.
	Parent string
	// Aliases are the former URNs of its Release.
	Aliases      []urn.URN
	Dependencies []*dependency.Link
	// Surroundings are the further dependencies of the components around it. Another run may not see them.
	Surroundings []*dependency.Link
	// ImageBuilders names those of the resources that it comes after which may push an image.
	ImageBuilders []string
	// Kubernetes is nil if no provider of pulumi-kubernetes applies.
	Kubernetes *KubernetesProvider
	// KubeconfigOrigin tells one unknown kubeconfig from another.
	KubeconfigOrigin    string
	DeleteBeforeReplace *bool
	ReplaceOnChanges    []string
	// Retained is its option retainOnDelete.
	Retained bool
}

// isUpdate reports a Chart of a run that is no preview.
func (d Declaration) isUpdate() bool { return d.Declared && !d.Preview }

// stored is what the stack had for a resource before this run. Each part is nil if the engine has shown none.
type stored struct {
	state  *release.State
	inputs *input.Inputs
	// searched says that the stack's state was searched for the resource.
	searched bool
}

// outcome is what a Create or an Update leaves for the resource's dependents.
type outcome struct {
	state *release.State
	// tookOver is as in journal.Member.
	tookOver string
	// These are as in release.Forecast, and only a preview has them.
	snapshot      model.Snapshot
	unknownFields diff.Fields
	unknownAPIs   bool
	drops         []schema.GroupKind
}

// progress is how far the engine has got with a resource.
type progress struct {
	// asked says that the engine has asked about it, which it doesn't for one that --target leaves out.
	asked    bool
	imported bool
	// creating says that a Create is still to come, and preflighted that it has been found able to succeed.
	creating, preflighted bool
	// deletesFirst is what Diff has said of a replacement.
	deletesFirst bool
	// unchanged says that Diff has found nothing to do, and that no Create or Update has come all the same.
	unchanged bool
}

// deletesFirst reports whether a replacement uninstalls the old release before it installs the new one.
func (r *resource) deletesFirst() bool {
	return *cmp.Or(r.chart.DeleteBeforeReplace, &r.progress.deletesFirst)
}

// member is the resource as the run's other processes see it.
func (r *resource) member() journal.Member {
	member := journal.Member{Resource: object.Digest(r.urn), Name: r.urn.Name(), TookOver: r.outcome.tookOver}
	if r.checked != nil {
		member.Release = r.checked.Release
		member.ProtectData = r.checked.ProtectData
	}
	return member
}

// digests name it in the journal, by its URN and by its aliases.
func (r *resource) digests() []string {
	names := []string{object.Digest(r.urn)}
	for _, alias := range r.chart.Aliases {
		names = append(names, object.Digest(alias))
	}
	return names
}

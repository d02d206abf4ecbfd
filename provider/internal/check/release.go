package check

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Release is what the checks read.
type Release struct {
	// Draft is nil for a repair or an uninstall, which get only the checks that need no render.
	Draft *draft.Draft
	// Change is what would be written.
	Change plan.Change
	// Model is the cluster at the release's turn. A draft brings its own, and a Change that is offline or does nothing needs none.
	Model   *model.Model
	Preview bool
	// Final says of a preview that no other resource has its turn before this one, so that what is missing now stays missing,
	// and that the update has these very credentials.
	Final bool

	// Before is the deployed manifest, if it could be read. Digests has its objects' digests, by ID, in any case.
	Before  []object.Object
	Digests map[string]string
	// Preceding holds the steps of an uninstall that comes first.
	Preceding []plan.Step

	// Records is the API of the release's records, and RecordVerbs what the change does to them beyond reading.
	Records     kube.API
	RecordVerbs []string
	// Placeholder stands for the object that will hold the new revision's record, if there is a new revision.
	Placeholder object.Object

	Waits        ready.Policy
	SkipChecks   []validate.Check
	ServerDryRun bool
}

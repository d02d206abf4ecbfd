package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Result is what the checks have found out.
type Result struct {
	// Findings holds the errors and the warnings, sorted.
	Findings []validate.Fault
	// NotChecked lists what the checks had to take on trust, beyond the draft's own list.
	NotChecked []string

	// folder has the writes of crds/ with their whole live objects, and schemas those of the manifest's custom kinds.
	folder  []plan.Step
	schemas map[schema.GroupKind]*validate.Schema
}

// FolderSteps returns steps for crds/ with the whole live objects that the checks have read.
func (r Result) FolderSteps(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if at := slices.IndexFunc(r.folder, func(whole plan.Step) bool { return whole.Key() == step.Key() }); at >= 0 {
			steps[i] = r.folder[at]
		}
	}
	return steps
}

// AsStored returns an object as the API server will store it, as far as the checks have found its schema.
func (r Result) AsStored(o object.Object) object.Object {
	if custom := r.schemas[o.Kind()]; custom != nil {
		return custom.Defaulted(o)
	}
	return validate.Normalized(o)
}

package draft

import (
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Input is what the user asks for. Package input fills it in, in renderWith.
type Input struct {
	Chart   *source.Chart
	Values  Values
	Release object.Release
	// UnknownName says that Release is a placeholder, since the name or the namespace is unknown.
	UnknownName  bool
	SkipCRDs     bool
	PostRenderer *render.PostRenderer
	// SkipSchema lets the chart render with values that its values.schema.json refuses.
	SkipSchema bool
	// Timeout bounds each run of the templates and of the post-renderer.
	Timeout time.Duration
	Policy  plan.Policy
	// Declared is what the user says that the release brings.
	Declared Promise
	// Stack identifies the Pulumi stack.
	Stack string
}

// Options say when and where a chart is rendered.
type Options struct {
	Model     *model.Model
	Revision  int
	Operation plan.Operation
	Preview   bool
	// Deployed says that the cluster holds an earlier revision, whose objects a template may look up.
	Deployed bool
	// KeepGenerated gives the values that the chart generates into Secrets the form that Earlier, or the cluster, has.
	KeepGenerated bool
	// Earlier holds the objects and hooks of the revisions in effect, the oldest first.
	Earlier []object.Object
}

func (in Input) hasUnknowns() bool { return in.UnknownName || in.Values.HasUnknowns() }

func (in Input) prepare(as variant) (*render.Chart, error) {
	merged, err := in.Values.merged(as)
	if err != nil {
		return nil, err
	}
	return render.Prepare(in.Chart, merged)
}

// Mentions reports whether any of the chart's files has one of the API groups. It only spares renders that could show nothing.
func (in Input) Mentions(groups []string) bool { return slices.ContainsFunc(groups, in.Chart.Mentions) }

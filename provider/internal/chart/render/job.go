package render

import (
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// job is one run of a chart's templates, as a worker is given it.
type job struct {
	Helm engine.Version
	// Chart is how chart travels. It is nil if the worker has that already.
	Chart *packedChart
	chart *engine.Chart
	// Values are packed, and so travel beside Run.
	Values  any
	Run     engine.Run
	Literal bool
	Draws   map[int]string
	// Trial, if set, is YAML to parse in place of all that, and Kustomize a folder to build.
	Trial     map[string]string
	Kustomize string
}

// doer names what a job runs, in the plural, for the message of a limit, with where to look for the cause.
func (j *job) doer() (who, hint string) {
	switch {
	case j.Kustomize != "":
		return "the kustomizations", "look for a remote resource that doesn't answer, or one that is very large"
	case j.Literal:
		return "the manifests", "split them over several resources"
	}
	return "the templates", runawayHint
}

// outcome is what came of a job.
type outcome struct {
	Files      map[string]string
	Unfollowed []string
	Draws      []string
	Steady     bool

	// At most one of these is set. An error that has no field of its own travels as its text.
	Template *engine.TemplateError
	Schema   *engine.SchemaError
	// Unparsed names the file of a literal chart that Failure is about.
	Unparsed, Failure string
	TooLong           bool
}

func failed(err error) *outcome {
	o := &outcome{}
	if !errors.As(err, &o.Template) && !errors.As(err, &o.Schema) {
		o.Failure = err.Error()
	}
	return o
}

func (o *outcome) err(who string) error {
	switch {
	case o.TooLong:
		return tooLong(who)
	case o.Template != nil:
		return o.Template
	case o.Schema != nil:
		return o.Schema
	case o.Unparsed != "":
		return &object.SyntaxError{Source: o.Unparsed, Err: errors.New(o.Failure)}
	case o.Failure != "":
		return errors.New(o.Failure)
	}
	return nil
}

func (o *outcome) size() int {
	if err := o.err(""); err != nil {
		return len(err.Error())
	}
	size := sizeOf(o.Files)
	for _, text := range o.Draws {
		size += len(text)
	}
	return size
}

func (j *job) run(lookups engine.Cluster) *outcome {
	if j.Trial != nil {
		parseAndForget(j.Trial)
		return &outcome{}
	}
	if j.Kustomize != "" {
		return build(j.Kustomize)
	}
	chart := j.chart
	j.Run.Values = unpackMap(j.Values)
	if j.Literal {
		return writeOut(chart.Files, j.Run.Values)
	}
	o := &outcome{}
	if !j.Run.SkipSchema {
		chart, o.Unfollowed = confined(chart)
	}
	random := &drawing{fixed: j.Draws}
	defer random.intercept()()
	files, err := engines.Of(j.Helm).Execute(chart, j.Run, lookups)
	if err != nil {
		return failed(err)
	}
	o.Files = files
	o.Draws = random.draws
	o.Steady = len(random.draws) == 0 && !random.varies
	return o
}

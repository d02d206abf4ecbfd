package render

import (
	"errors"
	"fmt"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// job is one run of a chart's templates, as a worker is given it.
type job struct {
	Chart       packedChart
	Values      any
	Release     chartutil.ReleaseOptions
	KubeVersion chartutil.KubeVersion
	APIVersions []string
	SkipSchema  bool
	Literal     bool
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

	// At most one of these is set.
	Failure, SchemaFailure string
	TooLong                bool
}

func (o *outcome) err(who string) error {
	switch {
	case o.TooLong:
		return tooLong(who)
	case o.SchemaFailure != "":
		return fmt.Errorf("%w:\n%s", ErrSchema, o.SchemaFailure)
	case o.Failure != "":
		return errors.New(o.Failure)
	}
	return nil
}

func (o *outcome) size() int { return sizeOf(o.Files) + len(o.Failure) + len(o.SchemaFailure) }

func (j *job) run(lookups engine.ClientProvider) *outcome {
	if j.Trial != nil {
		parseAndForget(j.Trial)
		return &outcome{}
	}
	if j.Kustomize != "" {
		return build(j.Kustomize)
	}
	ch, err := j.Chart.unpack()
	if err != nil {
		return &outcome{Failure: err.Error()}
	}
	c := &Chart{chart: ch, values: unpackMap(j.Values)}
	if j.Literal {
		return writeOut(ch.Files, c.values)
	}
	capabilities := &chartutil.Capabilities{KubeVersion: j.KubeVersion, APIVersions: j.APIVersions, HelmVersion: chartutil.DefaultCapabilities.HelmVersion}
	values, err := chartutil.ToRenderValuesWithSchemaValidation(c.chart, c.values, j.Release, capabilities, true)
	if err != nil {
		return &outcome{Failure: err.Error()}
	}
	o := &outcome{}
	if !j.SkipSchema {
		merged, _ := values["Values"].(chartutil.Values)
		if o.Unfollowed, err = c.checkValues(merged); err != nil {
			return &outcome{SchemaFailure: err.Error()}
		}
	}
	if o.Files, err = engine.RenderWithClientProvider(c.chart, values, lookups); err != nil {
		return &outcome{Failure: withoutMiddleCalls(err)}
	}
	return o
}

// withoutMiddleCalls words a failure deep in nested includes by the outermost calls and the innermost.
func withoutMiddleCalls(err error) string {
	const outermost, innermost = 2, 2
	var calls []error
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		if _, isCall := inner.(template.ExecError); isCall { //nolint:errorlint // Each link of the chain is looked at in turn.
			calls = append(calls, inner)
		}
	}
	text := err.Error()
	if len(calls) <= 2*(outermost+innermost) {
		return text
	}
	start, found := strings.CutSuffix(text, calls[outermost].Error())
	if !found {
		return text
	}
	return fmt.Sprintf("%s(%d more calls): %s", start, len(calls)-outermost-innermost, calls[len(calls)-innermost].Error())
}

package mistakes_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// parallel is how many resources Pulumi works on at once.
const parallel = "32"

// A verdict is what a preview said about one trial. It has failed if it has errors.
type verdict struct {
	errors, warnings []string
	// risks has the messages of those that are of the row's kind. Any change has others, such as a restart.
	risks []string
	// replaces is whether the preview plans to delete an object and make it again.
	replaces bool
}

func (v verdict) failed() bool { return len(v.errors) > 0 }

func (v verdict) lines() []string { return slices.Concat(v.errors, v.warnings, v.risks) }

// judge previews trials together. A trial fails only by an error that names it, and passes only as a part of a
// `pulumi preview` that passes.
//
// That command stops at the first failure, and one for each mistake would take minutes. So once it has failed, the other
// failures are gathered by the preview that `pulumi up --continue-on-error` starts with.
func (p *program) judge(trials []*trial) map[*trial]verdict {
	p.t.Helper()
	verdicts := map[*trial]verdict{}
	pending := slices.Clone(trials)
	settleFailures := func(run previewRun) {
		pending = slices.DeleteFunc(pending, func(tr *trial) bool {
			verdicts[tr] = run.verdict(tr)
			return verdicts[tr].failed()
		})
	}
	for len(pending) > 0 {
		before := len(pending)
		run := p.run(p.resources(pending), "preview")
		settleFailures(run)
		if run.passed {
			break
		}
		settleFailures(p.previewPastErrors(pending))
		require.Less(p.t, len(pending), before, "the preview failed, and named no trial:\n%s", run.output)
	}
	return verdicts
}

// previewPastErrors adds a chart that can't be rendered, so that `up` never gets beyond its preview.
func (p *program) previewPastErrors(trials []*trial) previewRun {
	p.t.Helper()
	resources := p.resources(trials)
	// The last to be declared, since a resource that fails before its step ends the run at once.
	resources = append(resources, p.declare("unrenderable", "chart: "+p.s.Templates("unrenderable", `{{ fail "stop here" }}`)))
	run := p.run(resources, "up", "--continue-on-error")
	require.False(p.t, run.passed, run.output)
	require.NotContains(p.t, run.output, "Updating (", "`up` went beyond its preview")
	return run
}

type previewRun struct {
	passed bool
	output string
	events []engineEvent
	// documents are the report's.
	documents map[string]stack.Document
}

type engineEvent struct {
	DiagnosticEvent  struct{ URN, Message, Severity string }
	ResourcePreEvent struct{ Metadata struct{ Op, URN string } }
}

// run reads the engine's events itself, because stack.Report keeps no severities and needs to know the outcome.
func (p *program) run(resources []string, args ...string) previewRun {
	p.t.Helper()
	p.write(resources)
	p.s.Env("PULUMI_DEBUG_COMMANDS", "true") // enables --event-log
	path := filepath.Join(p.t.TempDir(), "events.json")
	output, err := p.s.Run(append(args, "--parallel", parallel, "--color", "never", "--event-log", path)...)
	run := previewRun{passed: err == nil, output: output, documents: p.s.Documents()}
	log, err := os.ReadFile(path)
	require.NoError(p.t, err, output)
	for line := range bytes.Lines(log) {
		var event engineEvent
		require.NoError(p.t, json.Unmarshal(line, &event))
		run.events = append(run.events, event)
	}
	return run
}

// interrupted matches what a resource says when the failure of another has ended the run.
var interrupted = regexp.MustCompile(`(?i)context canceled|code = (Canceled|Unavailable)|resource monitor shut down|connection is closing`)

func (r previewRun) verdict(tr *trial) verdict {
	var v verdict
	for _, risk := range r.documents[tr.k.Namespace].Risks {
		if risk.Kind == tr.risk {
			v.risks = append(v.risks, strings.ReplaceAll(risk.Message, tr.k.Namespace, "$NS"))
		}
	}
	for _, event := range r.events {
		if step := event.ResourcePreEvent.Metadata; step.Op == "replace" && strings.Contains(step.URN, tr.k.Namespace) {
			v.replaces = true
		}
		said := event.DiagnosticEvent
		if !strings.Contains(said.URN+said.Message, tr.k.Namespace) || interrupted.MatchString(said.Message) {
			continue
		}
		// The same fault then reads the same in every trial.
		lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(said.Message), tr.k.Namespace, "$NS"), "\n")
		switch said.Severity {
		case "error":
			v.errors = append(v.errors, lines...)
		case "warning":
			v.warnings = append(v.warnings, lines...)
		}
	}
	return v
}

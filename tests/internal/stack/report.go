package stack

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// Unknown stands for an unknown value in a Report.
const Unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

// Report is what the engine logged during a command, so that one command can be judged resource by resource.
type Report struct {
	// Output is what the command printed.
	Output string

	events []engineEvent
}

type engineEvent struct {
	DiagnosticEvent                   struct{ URN, Severity, Message string }
	ResourcePreEvent, ResOutputsEvent struct{ Metadata engineStep }
}

type engineStep struct {
	Op, URN, Type string
	New           struct{ Outputs map[string]any }
}

// Report runs a command that must succeed.
func (s *Stack) Report(args ...string) Report {
	s.t.Helper()
	return s.report(s.Must, args)
}

// FailureReport runs a command that must fail.
func (s *Stack) FailureReport(args ...string) Report {
	s.t.Helper()
	return s.report(s.Fails, args)
}

func (s *Stack) report(run func(...string) string, args []string) Report {
	s.t.Helper()
	s.Env("PULUMI_DEBUG_COMMANDS", "true") // enables --event-log
	path := s.path("events.json")
	report := Report{Output: run(append(slices.Clone(args), "--event-log", path)...)}
	log, err := os.ReadFile(path)
	require.NoError(s.t, err, report.Output)
	require.NoError(s.t, os.Remove(path))
	for line := range bytes.Lines(log) {
		var event engineEvent
		require.NoError(s.t, json.Unmarshal(line, &event))
		report.events = append(report.events, event)
	}
	return report
}

// Steps returns the operations on a Release in order, such as "same" or "update".
func (r Report) Steps(name string) []string {
	var steps []string
	for _, event := range r.events {
		if step := event.ResourcePreEvent.Metadata; step.Type == ReleaseType && strings.HasSuffix(step.URN, "::"+name) {
			steps = append(steps, step.Op)
		}
	}
	return steps
}

// Said returns the messages about the resources with a logical name.
func (r Report) Said(name string) string {
	var text strings.Builder
	for _, event := range r.events {
		if strings.HasSuffix(event.DiagnosticEvent.URN, "::"+name) {
			text.WriteString(event.DiagnosticEvent.Message)
		}
	}
	return text.String()
}

// Warnings returns the text of each, whatever it is about.
func (r Report) Warnings() (texts []string) {
	for _, event := range r.events {
		if diagnostic := event.DiagnosticEvent; diagnostic.Severity == "warning" {
			texts = append(texts, strings.TrimSpace(diagnostic.Message))
		}
	}
	return texts
}

// Outputs returns the stack's outputs, in a preview too. Secrets are hidden.
func (r Report) Outputs() map[string]any { return r.OutputsOf("pulumi:pulumi:Stack") }

// OutputsOf is Outputs for the last resource of a type.
func (r Report) OutputsOf(resourceType string) map[string]any {
	for _, event := range slices.Backward(r.events) {
		if step := event.ResOutputsEvent.Metadata; step.Type == resourceType {
			return step.New.Outputs
		}
	}
	return nil
}

// StateFile is where the backend keeps the stack's state.
func (s *Stack) StateFile() string {
	return s.path("state", ".pulumi", "stacks", Project, s.name+".json")
}

// Saved is State at the cost of no command: it reads the backend's file.
func (s *Stack) Saved() State {
	s.t.Helper()
	text, err := os.ReadFile(s.StateFile())
	require.NoError(s.t, err)
	var file struct {
		Checkpoint struct {
			Latest struct{ Resources []Resource }
		}
	}
	require.NoError(s.t, json.Unmarshal(text, &file))
	return State{Text: string(text), Resources: file.Checkpoint.Latest.Resources}
}

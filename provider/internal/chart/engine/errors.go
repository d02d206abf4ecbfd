package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"
)

// SchemaError is the failure of values that a values.schema.json refuses.
type SchemaError struct{ Details string }

func (e *SchemaError) Error() string {
	return "the values don't fit the chart's values.schema.json:\n" + e.Details
}

// Cause is why a template failed.
type Cause int

// The causes.
const (
	// Fault is a mistake that shows as the template runs, such as a nil pointer.
	Fault Cause = iota
	// Syntax is a template that can't be parsed, whatever the values. That includes a function that the engine lacks.
	Syntax
	// Refusal is the chart's own call of fail or required.
	Refusal
)

// TemplateError is the failure of a template.
type TemplateError struct {
	Cause Cause
	// Place is the start of Text that says where. It may be empty, and never quotes a value.
	Place, Text string
}

func (e *TemplateError) Error() string { return e.Text }

// Site returns the Place.
func (e *TemplateError) Site() string { return e.Place }

// Both of Helm's engines turn a failure into a plain text, so the start that they give it is all that tells its cause.
// A chart's own words come after that, and are never looked at.
var starts = map[Cause]*regexp.Regexp{
	Syntax:  regexp.MustCompile(`^parse error (at|in) \(.*?\)`),
	Refusal: regexp.MustCompile(`^execution error (at|in) \(.*?\)`),
	Fault:   regexp.MustCompile(`^(template: )?\S+:\d+`),
}

// NewTemplateError types an error of one of Helm's template engines.
func NewTemplateError(err error) *TemplateError {
	typed := &TemplateError{Text: withoutMiddleCalls(err)}
	for cause, start := range starts {
		if place := start.FindString(typed.Text); place != "" {
			typed.Cause = cause
			typed.Place = place
		}
	}
	return typed
}

// Failed reports whether an error is a TemplateError with the given cause.
func Failed(err error, cause Cause) bool {
	typed, ok := errors.AsType[*TemplateError](err)
	return ok && typed.Cause == cause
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

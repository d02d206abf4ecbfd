package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
)

// An outcome is what one Pulumi command did with one chart.
type outcome struct {
	// op is the finished operation on the chart's Release, and outputs what that left.
	op       string
	outputs  struct{ Drift []string }
	messages string
	faults   []error
}

// did returns an error unless the command finished one of the given operations on the chart.
func (o outcome) did(ops ...string) error {
	if err := errors.Join(o.faults...); err != nil {
		return err
	}
	for _, op := range ops {
		if o.op == op {
			return nil
		}
	}
	return fmt.Errorf("the operation was %q, and should be %s\n%s", o.op, strings.Join(ops, " or "), o.messages)
}

var finding = regexp.MustCompile(`(?m)^.* \[([a-zA-Z]+)\]$`)

// findings returns the lines that end with the name of a check, each with that name.
func (o outcome) findings() [][]string {
	return finding.FindAllStringSubmatch(o.messages, -1)
}

// outcomesOf reads the engine's events, which --json prints one to a line, into outcomes by resource name.
func outcomesOf(output string) map[string]outcome {
	outcomes := map[string]outcome{}
	update := func(urn string, change func(*outcome)) {
		name := urn[strings.LastIndexByte(urn, ':')+1:]
		o := outcomes[name]
		change(&o)
		outcomes[name] = o
	}
	for line := range strings.Lines(output) {
		var event struct {
			DiagnosticEvent *struct {
				URN, Message, Severity string
				Ephemeral              bool
			}
			ResOutputsEvent *struct {
				Metadata struct {
					Op, URN, Type string
					New           struct{ Outputs json.RawMessage }
				}
			}
		}
		if json.Unmarshal([]byte(line), &event) != nil {
			continue // the CLI's own last words
		}
		if d := event.DiagnosticEvent; d != nil && !d.Ephemeral && d.Severity != "debug" {
			update(d.URN, func(o *outcome) {
				o.messages += colors.Never.Colorize(d.Message)
				if d.Severity == "error" {
					o.faults = append(o.faults, errors.New(d.Message))
				}
			})
		}
		if e := event.ResOutputsEvent; e != nil && e.Metadata.Type == "helmchain:index:Release" {
			update(e.Metadata.URN, func(o *outcome) {
				o.op = e.Metadata.Op
				_ = json.Unmarshal(e.Metadata.New.Outputs, &o.outputs) // absent after a delete, and unknown in a preview
			})
		}
	}
	return outcomes
}

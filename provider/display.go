package provider

import (
	"context"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// printable is for a text that goes to the CLI as a failure, and not as a message.
func printable(ctx context.Context, text string) string {
	return props.Literal(log.Clean(ctx, text), colors.Reset)
}

// display implements program.Console. It is the only way to the terminal, so the report has each warning that is there.
type display struct {
	log   p.Logger
	run   *program.Run
	about program.Subject
}

// display is for the messages about a resource, or with no name about the run. It goes on working once ctx has ended.
func (h *provider) display(ctx context.Context, name urn.URN) display {
	return display{p.GetLogger(context.WithoutCancel(ctx)), h.run, program.SubjectOf(name)}
}

func (d display) About(subject program.Subject) program.Console {
	d.about = subject
	return d
}

func (d display) Warning(message string) {
	if err := d.run.Warned(d.about, message); err != nil {
		message += "\nThe report lacks this warning: " + err.Error()
	}
	d.log.Warning(props.Literal(message, colors.Reset))
}

func (d display) InfoStatus(message string) { d.log.InfoStatus(props.Literal(message, colors.Reset)) }
func (d display) Info(message string)       { d.log.Info(props.Literal(message, colors.Reset)) }
func (d display) Error(message string)      { d.log.Error(props.Literal(message, colors.Reset)) }

var palette = map[log.Tone]colors.Color{
	log.Heading: colors.Bold, log.Alarm: colors.SpecAttention,
	log.Addition: colors.SpecCreate, log.Alteration: colors.SpecUpdate, log.Removal: colors.SpecDelete,
}

func (d display) Show(lines []log.Line) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		if colour, has := palette[line.Tone]; has {
			texts[i] = colour + props.Literal(line.Text, colour) + colors.Reset
		} else {
			texts[i] = props.Literal(line.Text, colors.Reset)
		}
	}
	d.log.Info(strings.Join(texts, "\n"))
}

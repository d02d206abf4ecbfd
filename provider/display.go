package provider

import (
	"context"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// directive starts a colour in whatever the CLI prints. One that it doesn't know makes it crash.
const directive = "<{%"

// literal makes the CLI print a text as it is, by splitting each directive with a colour. Apply it once.
func literal(text string, colour colors.Color) string {
	return strings.ReplaceAll(text, directive, directive[:2]+colour+directive[2:])
}

// printable is for a text that goes to the CLI as a failure, and not as a message.
func printable(ctx context.Context, text string) string {
	return literal(log.Clean(ctx, text), colors.Reset)
}

// display implements report.Sink.
type display struct{ log p.Logger }

func (d display) InfoStatus(message string) { d.log.InfoStatus(literal(message, colors.Reset)) }
func (d display) Info(message string)       { d.log.Info(literal(message, colors.Reset)) }
func (d display) Warning(message string)    { d.log.Warning(literal(message, colors.Reset)) }

var palette = map[log.Tone]colors.Color{
	log.Heading: colors.Bold, log.Alarm: colors.SpecAttention,
	log.Addition: colors.SpecCreate, log.Alteration: colors.SpecUpdate, log.Removal: colors.SpecDelete,
}

func (d display) Show(lines []log.Line) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		if colour, has := palette[line.Tone]; has {
			texts[i] = colour + literal(line.Text, colour) + colors.Reset
		} else {
			texts[i] = literal(line.Text, colors.Reset)
		}
	}
	d.log.Info(strings.Join(texts, "\n"))
}

package provider

import (
	"context"
	"slices"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/textfile"
)

// directive starts a colour in whatever the CLI prints. One that it doesn't know makes it crash.
const directive = "<{%"

// literal makes the CLI print a text as it is, by splitting each directive with a colour. Apply it once.
func literal(text string, colour colors.Color) string {
	return strings.ReplaceAll(text, directive, directive[:2]+colour+directive[2:])
}

// printable is for a text that goes to the CLI as a failure, and not as a message.
func printable(ctx context.Context, text string) string {
	return literal(report.Clean(ctx, text), colors.Reset)
}

// display implements report.Sink.
type display struct{ log p.Logger }

func (d display) InfoStatus(message string) { d.log.InfoStatus(literal(message, colors.Reset)) }
func (d display) Info(message string)       { d.log.Info(literal(message, colors.Reset)) }
func (d display) Warning(message string)    { d.log.Warning(literal(message, colors.Reset)) }

var palette = map[report.Tone]colors.Color{
	report.Heading: colors.Bold, report.Alarm: colors.SpecAttention,
	report.Addition: colors.SpecCreate, report.Alteration: colors.SpecUpdate, report.Removal: colors.SpecDelete,
}

func (d display) Show(lines []report.Line) {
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

// shieldedInput lists the paths of the inputs that are secret only so that the CLI doesn't print them.
const shieldedInput = "__shielded"

func isActive(text string) bool {
	return strings.Contains(text, directive) || textfile.Inert(text) != strings.ReplaceAll(text, "\r\n", "\n")
}

// shield makes a secret of each value that the CLI would obey when it prints properties, and returns their paths.
func shield(properties property.Map) (_ property.Map, paths []any) {
	shielded := mapValues(nil, property.New(properties), func(path []any, v property.Value) (property.Value, bool) {
		active := v.IsString() && isActive(v.AsString()) || v.IsAsset() && isActive(v.AsAsset().Text)
		if v.IsMap() && len(path) > 0 {
			for key := range v.AsMap().All {
				active = active || isActive(key)
			}
		}
		if active && !v.Secret() {
			paths = append(paths, slices.Clone(path))
		}
		return v.WithSecret(active || v.Secret()), active || v.Secret()
	})
	return shielded.AsMap(), paths
}

// shieldInputs is shield in a form that unshieldInputs can undo.
func shieldInputs(raw property.Map) property.Map {
	shielded, paths := shield(raw)
	if len(paths) == 0 {
		return raw
	}
	return shielded.Set(shieldedInput, toProperty(paths))
}

func unshieldInputs(raw property.Map) property.Map {
	paths, _ := known(raw.Get(shieldedInput)).([]any)
	if len(paths) == 0 {
		return raw
	}
	return mapValues(nil, property.New(raw.Delete(shieldedInput)), func(path []any, v property.Value) (property.Value, bool) {
		isShielded := v.Secret() && slices.ContainsFunc(paths, func(other any) bool {
			steps, _ := other.([]any)
			return slices.Equal(steps, path)
		})
		return v.WithSecret(v.Secret() && !isShielded), v.Secret()
	}).AsMap()
}

// mapValues converts a value and then its parts, in order, unless convert says that it is done. An index is a float64.
func mapValues(path []any, v property.Value, convert func(path []any, v property.Value) (_ property.Value, done bool)) property.Value {
	v, done := convert(path, v)
	switch {
	case done:
	case v.IsMap():
		entries := v.AsMap().AsMap()
		for key, item := range v.AsMap().AllStable {
			entries[key] = mapValues(append(path, key), item, convert)
		}
		return property.WithGoValue(v, entries)
	case v.IsArray():
		items := v.AsArray().AsSlice()
		for i, item := range items {
			items[i] = mapValues(append(path, float64(i)), item, convert)
		}
		return property.WithGoValue(v, items)
	}
	return v
}

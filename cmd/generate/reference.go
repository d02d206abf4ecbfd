package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const referenceHead = "<!-- Written by `" + tool + "` from the schema. To change it, edit provider/spec. -->\n\n" +
	"# Reference\n\n" +
	"Names are as in TypeScript and YAML. `repositoryOpts` is `repository_opts` in Python and `RepositoryOpts` in Go.\n" +
	"A `secret` is encrypted in the stack's state even when it is given as plain text.\n" +
	"An input with no default given is unset or false.\n"

// defaultMark starts the last sentence of an optional input's description.
const defaultMark = " Default: "

// page builds Markdown out of blocks.
type page struct{ bytes.Buffer }

// reference renders the reference page.
func reference(pkg schema.PackageSpec) []byte {
	var p page
	p.WriteString(referenceHead)

	chart, release := pkg.Resources[spec.Chart], pkg.Resources[spec.Release]
	p.block("## Chart")
	p.block("`%s`. %s", spec.Chart, chart.Description)
	p.block("### Inputs")
	p.properties(chart.InputProperties, chart.RequiredInputs)
	p.block("### Outputs")
	p.properties(chart.Properties, chart.Required)

	manifests := pkg.Resources[spec.Manifests]
	lacked := slices.Sorted(maps.Keys(without(chart.InputProperties, manifests.InputProperties)))
	p.block("## Manifests")
	p.block("`%s`. %s", spec.Manifests, manifests.Description)
	p.block("It has the outputs of a Chart, and its inputs but for `%s`. In their place it has these:", strings.Join(lacked, "`, `"))
	p.properties(without(manifests.InputProperties, chart.InputProperties), manifests.RequiredInputs)

	p.block("## Release")
	p.block("`%s`. %s", spec.Release, release.Description)
	p.block("It has the inputs and outputs of a Chart, and these outputs too:")
	p.properties(without(release.Properties, chart.Properties), release.Required)

	p.block("## Provider")
	p.block("%s Set a key with `pulumi config set %s:KEY VALUE`, or as an input of a `Provider` resource.", pkg.Provider.Description, pkg.Name)
	p.properties(pkg.Config.Variables, pkg.Config.Required)

	p.block("## Types")
	for _, token := range slices.Sorted(maps.Keys(pkg.Types)) {
		named := pkg.Types[token]
		p.block("### %s", shortName(token))
		p.block("%s", named.Description)
		if len(named.Enum) == 0 {
			p.properties(named.Properties, named.Required)
			continue
		}
		var choices []string
		for _, choice := range named.Enum {
			choices = append(choices, fmt.Sprintf("`%v`: %s", choice.Value, choice.Description))
		}
		p.list(choices)
	}
	return p.Bytes()
}

func without(properties, others map[string]schema.PropertySpec) map[string]schema.PropertySpec {
	own := maps.Clone(properties)
	for name := range others {
		delete(own, name)
	}
	return own
}

func (p *page) block(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

// properties writes a list with the required properties first.
func (p *page) properties(properties map[string]schema.PropertySpec, required []string) {
	// Outputs have no defaults. They are required too, but only in that they always have a value.
	areInputs := false
	for _, property := range properties {
		areInputs = areInputs || strings.Contains(property.Description, defaultMark)
	}
	var first, rest []string
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		kind := typeName(property.TypeSpec)
		if property.Secret {
			kind += ", secret"
		}
		isRequired := areInputs && slices.Contains(required, name)
		if isRequired {
			kind += ", **required**"
		}
		item := fmt.Sprintf("`%s` (%s): %s", name, kind, withoutPlainDefault(property.Description))
		if isRequired {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	p.list(append(first, rest...))
}

// withoutPlainDefault leaves out the defaults that the head of the page gives for all inputs.
func withoutPlainDefault(description string) string {
	text, fallback, _ := strings.Cut(description, defaultMark)
	if fallback == "none." || fallback == "`false`." {
		return text
	}
	return description
}

func (p *page) list(items []string) { p.block("- %s", strings.Join(items, "\n- ")) }

func typeName(of schema.TypeSpec) string {
	switch {
	case of.OneOf != nil:
		return typeName(of.OneOf[0]) + " or " + typeName(of.OneOf[1])
	case of.Items != nil:
		return "list of " + typeName(*of.Items)
	case of.AdditionalProperties != nil:
		return "map of " + typeName(*of.AdditionalProperties)
	case strings.HasPrefix(of.Ref, "#/types/"):
		name := shortName(of.Ref)
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case of.Ref != "":
		return strings.ToLower(strings.TrimPrefix(of.Ref, "pulumi.json#/"))
	}
	return of.Type
}

func shortName(token string) string { return token[strings.LastIndex(token, ":")+1:] }

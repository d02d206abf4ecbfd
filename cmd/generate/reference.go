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
	"A `secret` is encrypted in the stack's state even when it is given as plain text.\n"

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
		var rows [][]string
		for _, choice := range named.Enum {
			rows = append(rows, []string{fmt.Sprintf("`%v`", choice.Value), choice.Description})
		}
		p.table([]string{"Value", "Meaning"}, rows)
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

// properties writes a table with the required properties first. Outputs have no defaults, and get no such column.
func (p *page) properties(properties map[string]schema.PropertySpec, required []string) {
	var first, rest [][]string
	columns := 3
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		kind := typeName(property.TypeSpec)
		if property.Secret {
			kind += ", secret"
		}
		description, fallback, hasDefault := strings.Cut(property.Description, " Default: ")
		if hasDefault {
			columns = 4
		}
		if slices.Contains(required, name) {
			first = append(first, []string{"`" + name + "`", kind, description, "**required**"})
		} else {
			rest = append(rest, []string{"`" + name + "`", kind, description, strings.TrimSuffix(fallback, ".")})
		}
	}
	p.table([]string{"Name", "Type", "Description", "Default"}[:columns], append(first, rest...))
}

func (p *page) table(header []string, rows [][]string) {
	p.WriteString("\n")
	for _, row := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		for _, cell := range row[:len(header)] {
			p.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		p.WriteString("|\n")
	}
}

func typeName(of schema.TypeSpec) string {
	switch {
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

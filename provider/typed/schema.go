package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// ExtraValues is the input that a typed chart has beyond a Chart's.
const ExtraValues = "extraValues"

const (
	extraValuesDoc = "Values that the types don't allow, spelled as the chart spells them. They are merged over `values`. Default: none."
	chartDoc       = "Another address of the same chart, such as a mirror's. Default: the chart that this package was generated from."
	versionDoc     = "The chart's version. Default: the version that this package was generated from."
	typesRef       = "#/types/"
)

// Package describes the package of one chart.
type Package struct {
	// Name, Version and Description are as the chart has them. A schema's own name and version give that schema again.
	Name, Version, Description string
	// Base is helmchain's own schema.
	Base schema.PackageSpec
}

// Schema returns an extension of the base package with one component: a Chart whose values have the given shape. The
// caller fills in the extension's parameter.
func Schema(p Package, values *shape.Shape) (schema.PackageSpec, Spelling) {
	names := namePackage(p.Name, p.Base)
	types := typeTable{pkg: names.Pulumi, base: p.Base.Types, own: map[string]schema.ComplexTypeSpec{}}

	class := p.Base.Resources[spec.Chart]
	class.Description = paragraphs(docText(p.Description), "A helmchain Chart with typed values.")
	class.Properties = types.copyProperties(class.Properties)
	class.InputProperties = types.copyProperties(class.InputProperties)
	class.RequiredInputs = slices.DeleteFunc(slices.Clone(class.RequiredInputs), func(name string) bool { return name == "chart" })

	inputs := class.InputProperties
	inputs["chart"] = described(inputs["chart"], chartDoc)
	inputs["version"] = described(inputs["version"], versionDoc)
	inputs[ExtraValues] = described(inputs["values"], extraValuesDoc)
	var spelling Spelling
	// A chart that names no key keeps the map of a plain Chart.
	if values != nil && values.Kind != shape.Any {
		typed := inputs["values"]
		typed.TypeSpec, spelling = types.valueType(values, "Values", 0)
		inputs["values"] = typed
	}

	return schema.PackageSpec{
		Name: names.Pulumi, Version: packageVersion(p.Version),
		Description: fmt.Sprintf("%s, a Helm chart with typed values.", names.Class),
		// The SDK asks for the plugin as the base SDK does, so that both get the same default provider.
		PluginDownloadURL: p.Base.PluginDownloadURL,
		ExtensionParameterization: &schema.ExtensionParameterizationSpec{
			BaseProvider: schema.BaseProviderRefSpec{Name: p.Base.Name, Version: p.Base.Version},
		},
		AllowedPackageNames: []string{p.Base.Name},
		Meta:                &schema.MetadataSpec{ModuleFormat: moduleFormat},
		Resources:           map[string]schema.ResourceSpec{classToken(names.Pulumi, names.Class): class},
		Types:               types.own,
		Language:            languages(names),
	}, spelling
}

func described(property schema.PropertySpec, doc string) schema.PropertySpec {
	property.Description = doc
	return property
}

func languages(names packageNames) map[string]schema.RawMessage {
	return spec.Languages(map[string]map[string]any{
		// Only providers that are written with an SDK need its input types registered.
		"go":     {"importBasePath": names.Go, "disableInputTypeRegistrations": true},
		"nodejs": {"packageName": names.Node},
		"python": {"packageName": names.Python},
	})
}

// typeTable collects the named types of a package.
type typeTable struct {
	pkg       string
	base, own map[string]schema.ComplexTypeSpec
}

func (t typeTable) token(name string) string { return t.pkg + ":index:" + name }

// add returns a reference to the type.
func (t typeTable) add(name string, of schema.ComplexTypeSpec) schema.TypeSpec {
	t.own[t.token(name)] = of
	return schema.TypeSpec{Ref: typesRef + t.token(name)}
}

// copyProperties copies properties of the base package with their types. Were they referred to, the SDK would depend on
// the base SDK by its name in a registry.
func (t typeTable) copyProperties(properties map[string]schema.PropertySpec) map[string]schema.PropertySpec {
	copied := make(map[string]schema.PropertySpec, len(properties))
	for name, property := range properties {
		property.TypeSpec = t.copyType(property.TypeSpec)
		copied[name] = property
	}
	return copied
}

func (t typeTable) copyType(of schema.TypeSpec) schema.TypeSpec {
	if token, named := strings.CutPrefix(of.Ref, typesRef); named {
		copied := t.base[token]
		copied.Properties = t.copyProperties(copied.Properties)
		return t.add(memberName(token), copied)
	}
	if of.Items != nil {
		of.Items = new(t.copyType(*of.Items))
	}
	if of.AdditionalProperties != nil {
		of.AdditionalProperties = new(t.copyType(*of.AdditionalProperties))
	}
	of.OneOf = slices.Clone(of.OneOf)
	for i, choice := range of.OneOf {
		of.OneOf[i] = t.copyType(choice)
	}
	return of
}

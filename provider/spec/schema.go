package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

const (
	packageDoc = "Helm charts that depend on each other, previewed with their dependencies' CRDs and installed as real Helm releases."
	chartDoc   = "A Helm chart, installed as a Helm release. Its preview renders and validates it against the cluster as it will be " +
		"once the resources in its `dependsOn` exist."
	manifestsDoc = "Kubernetes objects that are not a chart, installed as a Helm release. Their text is never templated. " +
		"It depends on Charts, and they on it, as on any Chart."
	releaseDoc = "The Helm release inside a Chart. On its own it knows nothing of its dependencies, so prefer Chart " +
		"unless you are using `pulumi import`, which takes `namespace/name`."
	providerDoc = "The cluster that charts go to, and how it is previewed."

	sdkReadme = packageDoc + "\n\nThis SDK needs the plugin of the same version. If Pulumi can't download it, " +
		"see `docs/install.md` in helmchain's repository.\n"
)

// Schema returns the Pulumi package schema.
func Schema(version string) schema.PackageSpec {
	types := typeTable{}
	config := types.properties(new(Config).Fields(), true)
	resource := func(doc string, in Inputs, outputs []Field, component bool) schema.ResourceSpec {
		fields := slices.DeleteFunc(in.Fields(), func(f Field) bool { return f.Internal })
		return schema.ResourceSpec{
			ObjectTypeSpec: schema.ObjectTypeSpec{
				Description: doc, Type: "object", Properties: types.properties(outputs, false), Required: required(outputs),
			},
			InputProperties: types.properties(fields, true), RequiredInputs: required(fields), IsComponent: component,
		}
	}
	home := addressesOf(DownloadURL, version)
	return schema.PackageSpec{
		Name: Package, Version: version, DisplayName: Package, Description: packageDoc, License: "Apache-2.0",
		PluginDownloadURL: DownloadURL, Publisher: home.publisher, Repository: home.repository, Homepage: home.repository, LogoURL: home.logo,
		Keywords: []string{"pulumi", "helm", "kubernetes", "category/infrastructure", "kind/native"},
		Config:   schema.ConfigSpec{Variables: config},
		Provider: &schema.ResourceSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Description: providerDoc, Type: "object"}, InputProperties: config},
		Resources: map[string]schema.ResourceSpec{
			Chart:     resource(chartDoc, Inputs{}, ChartOutputs, true),
			Manifests: resource(manifestsDoc, Inputs{Literal: true}, ChartOutputs, true),
			Release:   resource(releaseDoc, Inputs{}, slices.Concat(ChartOutputs, ReleaseOutputs), false),
		},
		Types:    types,
		Language: languages(home.goModule),
	}
}

func languages(goModule string) map[string]schema.RawMessage {
	return Languages(map[string]map[string]any{
		"go":     {"importBasePath": goModule + "/" + Package},
		"nodejs": {"packageName": "@helmchain/pulumi", "packageDescription": packageDoc, "readme": sdkReadme},
		"python": {"packageName": "pulumi_helmchain", "readme": sdkReadme, "pythonRequires": ">=3.10", "pyproject": map[string]any{"enabled": true}},
	})
}

// Languages encodes the settings of each SDK, and gives each the schema's version.
func Languages(all map[string]map[string]any) map[string]schema.RawMessage {
	encoded := map[string]schema.RawMessage{}
	for language, settings := range all {
		settings["respectSchemaVersion"] = true
		encoded[language], _ = json.Marshal(settings) // Strings and booleans always encode.
	}
	return encoded
}

// typeTable collects the named types that properties refer to.
type typeTable map[string]schema.ComplexTypeSpec

func (t typeTable) properties(fields []Field, input bool) map[string]schema.PropertySpec {
	properties := map[string]schema.PropertySpec{}
	for _, f := range fields {
		property := schema.PropertySpec{TypeSpec: t.reference(f.Type, input), Description: f.Doc, Secret: f.Secret}
		// A default in the schema would be baked into each SDK, and show in every diff. The provider applies them.
		if input && !f.Required {
			property.Description += " Default: " + f.DefaultText() + "."
		}
		properties[f.Name] = property
	}
	return properties
}

// DefaultText says what an optional field's absence means.
func (f Field) DefaultText() string {
	switch {
	case f.Default != nil:
		return fmt.Sprintf("`%v`", f.Default)
	case f.Otherwise != "":
		return f.Otherwise
	}
	return "none"
}

func (t typeTable) reference(of Type, input bool) schema.TypeSpec {
	token := Package + ":index:" + of.Name
	switch of.Kind {
	case Any:
		return schema.TypeSpec{Ref: "pulumi.json#/Any"}
	case Asset:
		return schema.TypeSpec{Ref: "pulumi.json#/Asset"}
	case Switch:
		return schema.TypeSpec{OneOf: []schema.TypeSpec{{Type: string(Boolean)}, {Type: string(String)}}}
	case List:
		return schema.TypeSpec{Type: "array", Items: new(t.reference(*of.Element, input))}
	case Map:
		return schema.TypeSpec{Type: "object", AdditionalProperties: new(t.reference(*of.Element, input))}
	case Object:
		t[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{
			Description: of.Doc, Type: "object", Properties: t.properties(of.Fields, input), Required: required(of.Fields),
		}}
	case Enum:
		choices := make([]schema.EnumValueSpec, len(of.Choices))
		for i, choice := range of.Choices {
			choices[i] = schema.EnumValueSpec{Name: identifier(choice.Value), Value: choice.Value, Description: choice.Doc}
		}
		t[token] = schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Description: of.Doc, Type: "string"}, Enum: choices}
	default:
		return schema.TypeSpec{Type: string(of.Kind)}
	}
	return schema.TypeSpec{Ref: "#/types/" + token}
}

// identifier is what the SDKs call a choice of several words. They name the others well by themselves.
func identifier(choice string) string {
	words := strings.Fields(choice)
	if len(words) == 1 {
		return ""
	}
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

func required(fields []Field) []string {
	var names []string
	for _, f := range fields {
		if f.Required {
			names = append(names, f.Name)
		}
	}
	return names
}

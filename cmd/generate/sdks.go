package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const (
	// tool is named in each generated file's header.
	tool = "make generate"
	// licenceFile is copied from the checkout into each SDK.
	licenceFile = "LICENSE"
	// nodeVersions is what @pulumi/pulumi needs, in every version that the SDK allows.
	nodeVersions = ">=22"
)

var generators = map[string]func(*schema.Package) (map[string][]byte, error){
	"go": func(pkg *schema.Package) (map[string][]byte, error) {
		return gogen.GeneratePackage(tool, pkg, nil)
	},
	"nodejs": func(pkg *schema.Package) (map[string][]byte, error) {
		sdk, err := nodejs.GeneratePackage(tool, pkg, nil, nil, false, nil)
		if err != nil {
			return nil, err
		}
		// The generator has no setting for this, and decoding the file would lose the order of its keys.
		const next = `    "scripts":`
		engines := fmt.Appendf(nil, "    \"engines\": {\n        \"node\": %q\n    },\n%s", nodeVersions, next)
		sdk["package.json"] = bytes.Replace(sdk["package.json"], []byte(next), engines, 1)
		return sdk, nil
	},
	"python": func(pkg *schema.Package) (map[string][]byte, error) {
		return python.GeneratePackage(tool, pkg, nil, nil)
	},
}

// generate returns every generated file.
func generate(version string, licence []byte) (files, error) {
	source := spec.Schema(version)
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(source); err != nil {
		return nil, fmt.Errorf("encoding the schema: %w", err)
	}
	all := files{"schema.json": encoded.Bytes(), "docs/reference.md": reference(source)}

	for language, generator := range generators {
		// A generator annotates its package, so each binds its own.
		pkg, diagnostics, err := schema.BindSpec(source, schema.NewNullLoader(), schema.ValidationOptions{})
		if err != nil {
			return nil, fmt.Errorf("binding the schema: %w", err)
		}
		if diagnostics.HasErrors() {
			return nil, fmt.Errorf("the schema is invalid: %w", diagnostics)
		}
		sdk, err := generator(pkg)
		if err != nil {
			return nil, fmt.Errorf("generating the %s SDK: %w", language, err)
		}
		sdk[licenceFile] = licence
		all.add(path.Join(sdkDir, language), sdk)
	}
	// The generated pyproject.toml looks for the README beside itself.
	all["sdk/python/README.md"] = all["sdk/python/pulumi_helmchain/README.md"]
	return all, nil
}

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

var licence = []byte("the terms")

func TestCheckNamesEachStaleFileAndGenerateMendsIt(t *testing.T) {
	root := t.TempDir()
	write := func(name string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte("by hand"), 0o600))
	}
	require.NoError(t, run(root, "1.2.3", licence, false))
	write("sdk/go/go.mod")
	write("sdk/python/build/lib/chart.py")
	require.NoError(t, run(root, "1.2.3", licence, true), "a second run gives the same files")

	write("docs/reference.md")
	write("sdk/nodejs/removed.ts")
	require.NoError(t, os.Remove(filepath.Join(root, "sdk/python/pulumi_helmchain/py.typed")))
	assert.EqualError(t, run(root, "1.2.3", licence, true), "these files are stale; run `make generate`:\n"+
		"  docs/reference.md\n  sdk/nodejs/removed.ts\n  sdk/python/pulumi_helmchain/py.typed")
	assert.FileExists(t, filepath.Join(root, "sdk/nodejs/removed.ts"), "a check changes nothing")

	require.NoError(t, run(root, "1.2.3", licence, false))
	assert.NoError(t, run(root, "1.2.3", licence, true))
	assert.FileExists(t, filepath.Join(root, "sdk/go/go.mod"))
}

func TestEveryPackageCarriesTheOneVersion(t *testing.T) {
	all, err := generate("7.8.9", licence)
	require.NoError(t, err)
	for _, name := range []string{
		"schema.json", "sdk/nodejs/package.json", "sdk/python/pyproject.toml",
		"sdk/python/pulumi_helmchain/pulumi-plugin.json", "sdk/go/helmchain/internal/pulumiUtilities.go",
	} {
		assert.Contains(t, string(all[name]), `"7.8.9"`, name)
	}
}

func TestEverySDKCarriesTheDownloadURLAndTheLicence(t *testing.T) {
	usual := spec.DownloadURL
	t.Cleanup(func() { spec.DownloadURL = usual })
	spec.DownloadURL = "https://mirror.example.com/helmchain"
	all, err := generate("1.2.3", licence)
	require.NoError(t, err)
	for _, name := range []string{
		"schema.json", "sdk/nodejs/package.json", "sdk/nodejs/utilities.ts", "sdk/python/pulumi_helmchain/pulumi-plugin.json",
		"sdk/python/pulumi_helmchain/_utilities.py", "sdk/go/helmchain/pulumi-plugin.json", "sdk/go/helmchain/internal/pulumiUtilities.go",
	} {
		assert.Contains(t, string(all[name]), `"`+spec.DownloadURL+`"`, name)
	}
	for language := range generators {
		assert.Equal(t, licence, all["sdk/"+language+"/LICENSE"], language)
	}
}

func TestTheNpmPackageNeedsTheNodeThatPulumisDoes(t *testing.T) {
	type manifest struct{ Engines struct{ Node string } }
	var lock struct {
		Packages map[string]struct{ Engines json.RawMessage }
	}
	text, err := os.ReadFile("../../.ci/nodejs/package-lock.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &lock))
	var ours, pulumis manifest
	require.NoError(t, json.Unmarshal(lock.Packages["node_modules/@pulumi/pulumi"].Engines, &pulumis.Engines))

	all, err := generate("1.2.3", licence)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(all["sdk/nodejs/package.json"], &ours))
	assert.Equal(t, pulumis, ours)
}

func TestEveryPropertyIsDescribedAndEveryOptionalInputHasADefault(t *testing.T) {
	all, err := generate("1.2.3", licence)
	require.NoError(t, err)
	var pkg schema.PackageSpec
	require.NoError(t, json.Unmarshal(all["schema.json"], &pkg))

	var check func(properties map[string]schema.PropertySpec, required []string, input bool)
	check = func(properties map[string]schema.PropertySpec, required []string, input bool) {
		for name, property := range properties {
			description, _, hasDefault := strings.Cut(property.Description, " Default: ")
			assert.NotEmpty(t, description, name)
			assert.Equal(t, input && !slices.Contains(required, name), hasDefault, "whether %s has a default", name)
			assert.Contains(t, string(all["docs/reference.md"]), "\n- `"+name+"` (")

			ref := property.Ref
			if property.Items != nil {
				ref = property.Items.Ref
			}
			if token, ok := strings.CutPrefix(ref, "#/types/"); ok {
				named := pkg.Types[token]
				assert.NotEmpty(t, named.Description, token)
				for _, choice := range named.Enum {
					assert.NotEmpty(t, choice.Description, "%s: %v", token, choice.Value)
				}
				check(named.Properties, named.Required, input)
			}
		}
	}
	check(pkg.Config.Variables, nil, true)
	require.Len(t, pkg.Resources, 3)
	for token, resource := range pkg.Resources {
		assert.NotEmpty(t, resource.Description, token)
		check(resource.InputProperties, resource.RequiredInputs, true)
		check(resource.Properties, resource.Required, false)
	}
}

func TestReferenceShowsDefaultsSecretsAndLinksThatResolve(t *testing.T) {
	text := string(reference(spec.Schema("1.2.3")))
	assert.Contains(t, text, "### Inputs\n\n- `chart` (string, **required**): ")
	assert.Regexp(t, "- `timeout` \\(integer\\): .* Default: `300`.\n", text)
	assert.Contains(t, text, "- `password` (string, secret): The password or token.\n")
	assert.Contains(t, text, "- `readiness` (list of [ReadinessRule](#readinessrule)): ")
	assert.Contains(t, text, "- `notes` (string): ", "an output is not marked as required")
	assert.NotContains(t, text, "Default: `false`")
	for _, link := range regexp.MustCompile(`\[(\w+)\]\(#`).FindAllStringSubmatch(text, -1) {
		assert.Contains(t, text, "\n### "+link[1]+"\n")
	}
}

package typed

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/props"
)

var (
	allSDKs = flag.Bool("sdks.all", false, "check the SDKs of both folders of public charts and of every awkward name, and not of a few")
	keepIn  = flag.String("sdks.keep", "", "write the SDKs into this folder, and keep them")
)

// batchSize is how many SDKs share a run of Python and of tsc, which take seconds to start.
const batchSize = 16

// A subject is a chart to generate SDKs for.
type subject struct {
	label string
	load  func(*testing.T) (Package, *shape.Shape)
}

// TestSDKsCompileAndKeepTheChartsKeys runs Pulumi's own generators, and then each language's tools on what they write.
func TestSDKsCompileAndKeepTheChartsKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python and Node.js")
	}
	virtualenv := toolchain(t, "python", "python3")
	nodeModules := filepath.Join(toolchain(t, "nodejs", "npm"), "node_modules")
	goPackages := newGoChecker(t)
	for subjects := range slices.Chunk(slices.Concat(awkwardCharts(), publicCharts(t)), batchSize) {
		t.Run("from "+subjects[0].label, func(t *testing.T) {
			dir := cmp.Or(*keepIn, t.TempDir())
			var sdks []*sdk
			for _, s := range subjects {
				t.Run(s.label, func(t *testing.T) {
					generated := generateSDK(t, filepath.Join(dir, s.label), s)
					sdks = append(sdks, generated)
					goPackages.check(t, generated)
				})
			}
			t.Run("python", func(t *testing.T) { checkPython(t, virtualenv, sdks) })
			t.Run("typescript", func(t *testing.T) { checkTypeScript(t, nodeModules, dir, sdks) })
		})
	}
}

func awkwardCharts() []subject {
	made := func(label, name, version string, values *shape.Shape) subject {
		return subject{label, func(*testing.T) (Package, *shape.Shape) {
			return Package{Name: name, Version: version, Description: awkwardDoc}, values
		}}
	}
	subjects := []subject{made("awkward", "awkward-chart", "v12.1-0.x+01", awkwardValues())}
	names := awkwardNames[:2]
	if *allSDKs {
		names = awkwardNames
	}
	for i, name := range names {
		subjects = append(subjects, made(fmt.Sprintf("named-%s-%d", name, i), name, fmt.Sprint(i), objectOf(keyShapes{"a": aString})))
	}
	return subjects
}

func publicCharts(t *testing.T) (subjects []subject) {
	folder := os.Getenv("HELMCHAIN_CHARTS")
	if folder == "" {
		require.False(t, *allSDKs || os.Getenv("CI") != "", "HELMCHAIN_CHARTS must name the folder of public charts")
		return nil
	}
	patterns := []string{filepath.Join(folder, "cert-manager-v*"), filepath.Join(folder, "podinfo-*")}
	if *allSDKs {
		more := cmp.Or(os.Getenv("HELMCHAIN_MORE_CHARTS"), filepath.Join(folder, "..", "more-charts"))
		patterns = []string{filepath.Join(folder, "*"), filepath.Join(more, "*")}
	}
	for _, pattern := range patterns {
		archives, err := filepath.Glob(pattern + ".tgz")
		require.NoError(t, err)
		require.NotEmpty(t, archives, pattern)
		for _, archive := range archives {
			subjects = append(subjects, subject{strings.TrimSuffix(filepath.Base(archive), ".tgz"), func(t *testing.T) (Package, *shape.Shape) {
				chart, err := source.NewFetcher().Fetch(t.Context(), source.Spec{Chart: archive, Helm: engine.Helm3})
				require.NoError(t, err)
				return Package{Name: chart.Name, Version: chart.Version, Description: chart.Root.Metadata.Description}, shape.Of(chart.Root)
			}})
		}
	}
	return subjects
}

// An sdk is a chart's package in the three languages, each in a folder of dir.
type sdk struct {
	dir      string
	version  string
	names    packageNames
	values   *shape.Shape
	spelling Spelling
}

func generateSDK(t *testing.T, dir string, s subject) *sdk {
	described, values := s.load(t)
	described.Base = baseSchema()
	generated, spelling := Schema(described, values)
	generated.ExtensionParameterization.Parameter = []byte("{}")
	// With this loader, a reference to another package fails.
	pkg, diagnostics, err := schema.BindSpec(generated, schema.NewNullLoader(), schema.ValidationOptions{})
	require.NoError(t, err)
	for _, diagnostic := range diagnostics {
		// Pulumi warns of keys such as username and userName, which these three languages tell apart.
		require.Contains(t, diagnostic.Summary, "both reduce to")
		t.Log(diagnostic.Summary)
	}

	for language, generate := range map[string]func() (map[string][]byte, error){
		"go":     func() (map[string][]byte, error) { return gogen.GeneratePackage("test", pkg, nil) },
		"nodejs": func() (map[string][]byte, error) { return nodejs.GeneratePackage("test", pkg, nil, nil, true, nil) },
		"python": func() (map[string][]byte, error) { return python.GeneratePackage("test", pkg, nil, nil) },
	} {
		files, err := generate()
		require.NoError(t, err)
		var all strings.Builder
		for name, data := range files {
			writeFile(t, filepath.Join(dir, language, name), string(data))
			all.Write(data)
		}
		for _, wanted := range []string{described.Base.PluginDownloadURL, `"` + described.Base.Version + `"`} {
			assert.True(t, strings.Contains(all.String(), wanted), "%s doesn't ask for the base plugin with %s", language, wanted)
		}
		assert.Equal(t, described.Description == awkwardDoc, strings.Contains(all.String(), keptDoc), "%s keeps examples", language)
	}
	return &sdk{dir: dir, version: generated.Version, names: namePackage(described.Name, described.Base), values: values, spelling: spelling}
}

// goChecker type-checks SDKs, in a small part of the time that compiling them takes.
type goChecker struct {
	files    *token.FileSet
	compiled types.Importer
	own      map[string]*types.Package
}

func newGoChecker(t *testing.T) *goChecker {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals")
	// The plugin is built so, and the cache has these packages from it.
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	exports := map[string]string{}
	for line := range strings.Lines(stdoutOf(t, list)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = file
	}
	files := token.NewFileSet()
	return &goChecker{files: files, compiled: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
}

func (c *goChecker) Import(path string) (*types.Package, error) {
	if own, found := c.own[path]; found {
		return own, nil
	}
	return c.compiled.Import(path)
}

func (c *goChecker) check(t *testing.T, s *sdk) {
	c.own = map[string]*types.Package{}
	module, err := os.ReadFile(filepath.Join(s.dir, "go", "go.mod"))
	require.NoError(t, err)
	require.Contains(t, string(module), "module "+s.names.Pulumi+"\n")
	for _, path := range []string{s.names.Go + "/internal", s.names.Go} {
		names, err := filepath.Glob(filepath.Join(s.dir, "go", strings.TrimPrefix(path, s.names.Pulumi), "*.go"))
		require.NoError(t, err)
		var sources []string
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			require.False(t, strings.Contains(string(text), "//go:build"), "%s has a build constraint", name)
			sources = append(sources, string(text))
		}
		c.own[path], err = c.typeCheck(path, sources...)
		require.NoError(t, err)
	}
	if s.values.Kind == shape.Object {
		const program = `package main; import sdk %q; var _, _ = sdk.New%[2]s(nil, "", &sdk.%[2]sArgs{Values: sdk.ValuesArgs{%s}})`
		_, err = c.typeCheck("main", fmt.Sprintf(program, s.names.Go, s.names.Class, ""))
		require.NoError(t, err)
		_, err = c.typeCheck("main", fmt.Sprintf(program, s.names.Go, s.names.Class, "NoSuchKey: nil"))
		require.ErrorContains(t, err, "NoSuchKey")
	}
}

func (c *goChecker) typeCheck(path string, sources ...string) (*types.Package, error) {
	var files []*ast.File
	for _, text := range sources {
		file, err := parser.ParseFile(c.files, path, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return (&types.Config{Importer: c}).Check(path, c.files, files, nil)
}

// checkPython sets every key by its Python name, and expects the chart's keys from what the SDK sends.
func checkPython(t *testing.T, virtualenv string, sdks []*sdk) {
	run := exec.Command(filepath.Join(virtualenv, "bin", "python"), "-B", filepath.Join("testdata", "send_values.py"))
	for _, s := range sdks {
		dir := filepath.Join(s.dir, "python")
		// An SDK reads its version from what pip would have written.
		writeFile(t, filepath.Join(dir, s.names.Python+".dist-info", "METADATA"), "Name: "+s.names.Python+"\nVersion: "+s.version+"\n")
		writeFile(t, filepath.Join(dir, "sample.json"), asJSON(t, map[string]any{
			"package": s.names.Python, "class": s.names.Class, "values": sample(s.values, "", 0, python.PyName),
		}))
		run.Args = append(run.Args, dir)
	}
	stdoutOf(t, run)
	for _, s := range sdks {
		text, err := os.ReadFile(filepath.Join(s.dir, "python", "sent.json"))
		require.NoError(t, err)
		var sent any
		require.NoError(t, json.Unmarshal(text, &sent))
		assert.Equal(t, props.From(sample(s.values, "", 0, nil)), s.spelling.Restore(props.From(sent)), s.dir)
	}
}

// checkTypeScript type-checks each SDK with a program that sets every key, and one that sets a wrong one.
func checkTypeScript(t *testing.T, nodeModules, dir string, sdks []*sdk) {
	const use = "new sdk.%s('', {values: %s});\n"
	var programs []string
	for _, s := range sdks {
		program := "import * as sdk from './nodejs';\n" +
			fmt.Sprintf(use, s.names.Class, "{}") + fmt.Sprintf(use, s.names.Class, asJSON(t, sample(s.values, "", 0, asNamed)))
		if s.values.Kind == shape.Object {
			program += "// @ts-expect-error\n" + fmt.Sprintf(use, s.names.Class, "{noSuchKey: 1}")
		}
		programs = append(programs, filepath.Join(s.dir, "program.ts"))
		writeFile(t, programs[len(programs)-1], program)
	}
	writeFile(t, filepath.Join(dir, "tsconfig.json"), asJSON(t, map[string]any{
		"extends":         filepath.Join(sdks[0].dir, "nodejs", "tsconfig.json"),
		"compilerOptions": map[string]any{"noEmit": true, "declaration": false, "declarationMap": false},
		"files":           programs,
	}))
	link := filepath.Join(dir, "node_modules")
	require.NoError(t, os.RemoveAll(link))
	require.NoError(t, os.Symlink(nodeModules, link))
	stdoutOf(t, exec.Command(filepath.Join(nodeModules, ".bin", "tsc"), "--project", dir))
}

// toolchain returns the folder of a language's pinned packages. Only CI must have the language.
func toolchain(t *testing.T, language, program string) string {
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	return strings.TrimSpace(stdoutOf(t, exec.Command(filepath.Join("..", "..", ".ci", "toolchain"), language)))
}

func stdoutOf(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(t, err, "%s%s", stdout, &stderr)
	return string(stdout)
}

func writeFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func asJSON(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/langhost"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// programs has a folder for each runtime but YAML, with a program that declares the resource in resource.json.
//
//go:embed all:testdata
var programs embed.FS

// A language is one that features are timed from.
type language struct {
	runtime, title string
	// files are those of its program, and typedFiles those that need a typed package.
	files, typedFiles []string
}

var (
	yamlLanguage = language{runtime: "yaml", title: "YAML"}
	languages    = []language{
		yamlLanguage,
		{runtime: "python", title: "Python", files: []string{"__main__.py"}},
		{runtime: "go", title: "Go", files: []string{"main.go"}, typedFiles: []string{"typed.go"}},
		{runtime: "nodejs", title: "TypeScript", files: []string{"index.ts", "tsconfig.json"}},
	}
)

func runtimes() (names []string) {
	for _, l := range languages {
		names = append(names, l.runtime)
	}
	return names
}

// can reports whether a scenario can be written in the language. YAML programs have no typed charts.
func (l language) can(s scenario) bool {
	return s.class != typedClass || l.runtime != yamlLanguage.runtime
}

// A project is a workspace in one language with helmchain's SDK, in which scenarios take turns.
type project struct {
	*stack.Workspace
	language
	stopHost func()
}

// openProject sets one up in an empty folder. Close it even after an error.
func openProject(ctx context.Context, root string, l language, kubeconfig string) (p *project, err error) {
	p = &project{language: l}
	if p.Workspace, err = stack.NewWorkspace(root, stack.Options{Kubeconfig: kubeconfig}); err != nil {
		return p, err
	}
	if err := errors.Join(p.writeProject(fields{}), p.copyProgram(l.files)); err != nil {
		return p, err
	}
	if l.runtime == yamlLanguage.runtime {
		return p, p.Init(ctx)
	}
	if p.stopHost, err = langhost.Serve(p.Workspace, l.runtime); err != nil {
		return p, err
	}
	if err := p.addSDK(ctx); err != nil {
		return p, err
	}
	return p, p.Init(ctx)
}

func (p *project) close() {
	if p.Workspace != nil {
		p.Close()
	}
	if p.stopHost != nil {
		p.stopHost()
	}
}

// addSDK generates helmchain's SDK. Go takes the checkout's, through the modules of its example.
func (p *project) addSDK(ctx context.Context) error {
	if p.runtime != "go" {
		return p.pulumi(ctx, "package", "add", "helmchain")
	}
	checkout, err := tools.Checkout()
	if err != nil {
		return err
	}
	mod, modErr := os.ReadFile(filepath.Join(checkout, "examples", "go", "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(checkout, "examples", "go", "go.sum"))
	files := map[string]string{"go.mod": strings.Replace(string(mod), "=> ../..", "=> "+checkout, 1), "go.sum": string(sum)}
	return errors.Join(modErr, sumErr, writeFiles(p.Dir, files))
}

func (p *project) pulumi(ctx context.Context, args ...string) error {
	if output, err := p.Pulumi(ctx, args...); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (p *project) copyProgram(names []string) error {
	files := map[string]string{}
	for _, name := range names {
		text, err := programs.ReadFile("testdata/" + p.runtime + "/" + name)
		if err != nil {
			return err
		}
		files[name] = string(text)
	}
	return writeFiles(p.Dir, files)
}

// declare makes the scenario's resource the program's only one.
func (p *project) declare(s scenario) error {
	settings := fields{}
	if s.config != nil {
		settings["config"] = s.config
	}
	if p.runtime == yamlLanguage.runtime {
		settings["resources"] = fields{"app": fields{"type": "helmchain:" + s.class, "properties": withAssets(s).inputs}}
		return p.writeProject(settings)
	}
	if s.class == typedClass {
		if err := p.copyProgram(p.typedFiles); err != nil {
			return err
		}
	}
	text, err := json.Marshal(fields{"class": s.class, "inputs": s.inputs})
	return errors.Join(err, p.writeProject(settings), writeFiles(p.Dir, map[string]string{"resource.json": string(text)}))
}

func withAssets(s scenario) scenario {
	paths, has := s.inputs["files"].([]string)
	if !has {
		return s
	}
	var assets []fields
	for _, path := range paths {
		assets = append(assets, fields{"fn::fileAsset": path})
	}
	return s.with("files", assets)
}

func (p *project) writeProject(settings fields) error {
	settings["name"] = "bench"
	settings["runtime"] = p.runtime
	text, err := yaml.Marshal(settings)
	return errors.Join(err, writeFiles(p.Dir, map[string]string{"Pulumi.yaml": string(text)}))
}

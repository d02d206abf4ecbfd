package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

type fields = map[string]any

// typedClass is the class of the package that is generated from a scenario's chart.
const typedClass = "Typed"

// A scenario is one resource and what it needs, in no particular language.
type scenario struct {
	// class is Chart, Manifests or typedClass.
	class string
	// inputs are spelt as in YAML, but `files` holds paths. An input that no feature sets yet needs a line in testdata/go.
	inputs fields
	// files go into the project's folder `inputs`.
	files map[string]string
	// config is the project's.
	config fields
	// inGit has the files committed, and the chart fetched from there.
	inGit bool
}

func (s scenario) with(input string, value any) scenario {
	s.inputs = maps.Clone(s.inputs)
	s.inputs[input] = value
	return s
}

// labelled is the scenario after a change to each object.
func (s scenario) labelled() scenario {
	patches, _ := s.inputs["patches"].([]fields)
	label := fields{"target": fields{"name": ".*"}, "patch": "metadata: {labels: {changed: 'yes'}}"}
	return s.with("patches", append(slices.Clip(patches), label))
}

// place replaces a folder with the scenario's files, and returns the scenario as it then refers to them.
func (s scenario) place(ctx context.Context, dir string) (scenario, error) {
	if err := os.RemoveAll(dir); err != nil {
		return s, err
	}
	if err := writeFiles(dir, s.files); err != nil || !s.inGit {
		return s, err
	}
	for _, args := range [][]string{
		{"init", "--initial-branch", "main"}, {"add", "."},
		{"-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "--message", "Add the chart"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir = dir
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := git.CombinedOutput(); err != nil {
			return s, fmt.Errorf("%s: %w\n%s", git, err, output)
		}
	}
	return s.with("chart", "git+file://"+filepath.ToSlash(dir)+"@chart?ref=main"), nil
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// chartOf is a chart with some number of objects.
func chartOf(size int) scenario {
	files := map[string]string{"chart/Chart.yaml": "apiVersion: v2\nname: typed\nversion: 1.0.0\n"}
	for i, text := range objectFiles(size) {
		files["chart/templates/"+part(i)+".yaml"] = text
	}
	return scenario{class: "Chart", inputs: fields{"chart": "./inputs/chart"}, files: files}
}

// objectFiles spreads objects over files of ten.
func objectFiles(size int) (files []string) {
	objects := make([]string, size)
	for i := range objects {
		objects[i] = objectAt(i)
	}
	for some := range slices.Chunk(objects, 10) {
		files = append(files, e2e.Documents(some...))
	}
	return files
}

func part(i int) string { return fmt.Sprint("part-", i) }

// objectAt goes through the usual kinds in turn. Its text is no template, so that a Manifests can have it too.
func objectAt(i int) string {
	switch i % 10 {
	case 0:
		return e2e.Deployment(part(i), "")
	case 1:
		return service(part(i))
	case 2:
		return core("ServiceAccount", part(i), "")
	case 3:
		return core("Secret", part(i), fmt.Sprintf("stringData: {token: not-so-secret-%d}", i))
	}
	return e2e.ConfigMap(part(i), "{greeting: hello}")
}

func parsed(object string) (content fields) {
	if err := yaml.Unmarshal([]byte(object), &content); err != nil {
		panic(err) // The text is this program's own.
	}
	return content
}

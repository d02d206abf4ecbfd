package sources

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestVersionsThatHelmTakesAreInstalledAndAMissingOneIsNamed(t *testing.T) {
	k, s := start(t)
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	for _, version := range []string{"2024.01.15", `"1.2"`, "1.2.7", "3.0.0+a"} {
		published := chart("app", version)
		if version == `"1.2"` {
			registry.PublishAs(published, "1.2")
		} else {
			registry.Publish(published)
		}
	}
	for actual, listed := range map[string]string{"v3.19": "v3.19.1", "0.1.0": "4.0.0"} {
		archive := chart("app", actual)
		repository.ListAs(archive, listed, repository.Put(archive.FileName(), archive.Archive(t)))
	}
	from := func(name, repo, version string) string {
		return stack.Chart(name, fmt.Sprintf("chart: app, plainHttp: true, version: %q, repositoryOpts: {repo: %q}", version, repo))
	}

	s.Resources(from("dated", registry.URL, "2024.01.15"), from("short", registry.URL, "1.2"), from("build", registry.URL, "3.0.0+a"),
		from("longer", repository.URL, "v3.19.1"), from("other", repository.URL, "4.0.0"))
	output := s.Up("--skip-preview")
	for name, version := range map[string]string{"dated": "2024.01.15", "short": "1.2", "build": "3.0.0+a", "longer": "v3.19", "other": "0.1.0"} {
		assert.Equal(t, "app-"+version, data(k, name, "chart"))
	}
	assert.Contains(t, output, "gives this chart for version 4.0.0, but its Chart.yaml says 0.1.0")
	assert.NotContains(t, output, "for version v3.19.1")
	s.Unchanged()

	s.Resources(from("build", registry.URL, "3.0.0+b"))
	assert.Contains(t, s.Fails("up", "--skip-preview"), "no published version matches 3.0.0+b")
}

func TestAReleaseIsImportedWithoutItsChartAtHand(t *testing.T) {
	k, s := start(t)
	repository := chartserver.NewRepository(t, chartserver.Options{})
	s.Helm(3, "install", "shop", repository.Publish(chart("shop", "1.0.0")), "--set", "colour=red,none=null")
	output := s.Must("import", stack.ReleaseType, "shop", k.Namespace+"/shop", "--yes")
	assert.NotContains(t, output, "warning")

	program := func(more string) {
		s.Resources(stack.Declare(stack.ReleaseType, "shop", "chart: shop, version: 1.0.0, valueYamlFiles: ["+text("{colour: red, none: null}")+"]"+more, "protect: true"))
	}
	program("")
	assert.Contains(t, s.Fails("up", "--skip-preview"), "set repositoryOpts.repo")
	program(fmt.Sprintf(", repositoryOpts: {repo: %q}", repository.URL))
	s.Unchanged()
}

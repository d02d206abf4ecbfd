package typed

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func isolatedGenerator(t *testing.T) Generator {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HELMCHAIN_CACHE_DIR", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "HELM_PLUGINS", "DOCKER_CONFIG"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	return Generator{Files: input.Files{Run: t.Context(), Fetcher: fetch.New()}, Base: spec.Schema("1.0.0"), Warn: func(string) {}}
}

func appChart(version string) chartserver.Chart {
	return chartserver.Chart{Name: "app", Version: version, Files: map[string]string{"values.yaml": "grafana.ini: {port: 1}\n"}}
}

func TestAPackageKeepsToTheVersionThatItsTypesAreFor(t *testing.T) {
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		repository.Publish(appChart(version))
		registry.Publish(appChart(version))
	}
	listed := appChart("0.9.0")
	repository.ListAs(listed, "0.8.0", repository.Put(listed.FileName(), listed.Archive(t)))

	for arguments, want := range map[string]any{
		"app --repo " + repository.URL:                        "2.0.0",
		"app --version ^1 --repo " + repository.URL:           "1.1.0",
		"app --version 1.0.0 --repo " + repository.URL:        "1.0.0",
		"app --version 0.8.0 --repo " + repository.URL:        "0.8.0",
		registry.URL + "/app --plain-http":                    "2.0.0",
		registry.URL + "/app:1.0.0 --plain-http":              nil,
		appChart("3.0.0").Write(t, t.TempDir()) + " --name x": nil,
	} {
		generator := isolatedGenerator(t)
		generated, err := generator.FromArguments(t.Context(), strings.Fields(arguments))
		require.NoError(t, err, arguments)
		var parameter Parameter
		require.NoError(t, json.Unmarshal(generated.ExtensionParameterization.Parameter, &parameter))
		assert.Equal(t, want, parameter.Defaults["version"], arguments)

		again, err := isolatedGenerator(t).FromParameter(t.Context(), generated.Name, generated.Version, parameter)
		require.NoError(t, err, arguments)
		assert.Equal(t, generated, again, arguments)
	}
}

func TestNoPackageIsMadeOfAChartThatCannotBeHad(t *testing.T) {
	repository := chartserver.NewRepository(t, chartserver.Options{})
	repository.Publish(appChart("1.0.0"))
	for arguments, want := range map[string]string{
		"app --version 3.0.0":  "3.0.0",
		"app --helm-version 2": "--helm-version",
		"db":                   "chart db",
	} {
		_, err := isolatedGenerator(t).FromArguments(t.Context(), append(strings.Fields(arguments), "--repo", repository.URL))
		assert.ErrorContains(t, err, want, arguments)
	}
}

func TestAdviceAtGenerationNamesFlags(t *testing.T) {
	generator := isolatedGenerator(t)
	_, err := generator.FromArguments(t.Context(), []string{"app"})
	require.ErrorContains(t, err, "set --repo to")

	var warnings []string
	generator.Warn = func(message string) { warnings = append(warnings, message) }
	chart := appChart("1.0.0")
	_, err = generator.FromArguments(t.Context(), []string{chart.Write(t, t.TempDir())})
	require.NoError(t, err)
	require.Empty(t, warnings)

	chart.Files["Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 2.0.0}]}"
	chart.Files["charts/db/Chart.yaml"] = "{apiVersion: v2, name: db, version: 1.0.0}"
	_, err = generator.FromArguments(t.Context(), []string{chart.Write(t, t.TempDir())})
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "Set --dependency-update")
}

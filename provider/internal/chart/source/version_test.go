package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func TestAChartsOwnVersionMaySayLessButNothingElse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		asked, actual string
		fits          bool
	}{
		{"v3.19.1", "v3.19", true},
		{"3.19.1", "v3", true},
		{"3.19.1", "3.1", false},
		{"3.19.1", "3.19.0", false},
		{"3.19.10", "3.19.1", false},
		{"3.0.0-rc.1", "3.0.0-rc", false},
		{"3.0.0-rc.1", "3.0.0", false},
		{"3.0.0+b", "3.0.0", true},
		{"3.0.0+b", "v3.0.0+b", true},
		{"3.0.0+b", "3.0.0+a", false},
		{"= 3.0.0+b", "3.0.0+a", false},
		{"3.0.0", "3.0.0+a", true},
		{"2024.01.15", "2024.1.15", true},
		{"2024.01.15", "2024.01.16", false},
		{"1.2", "1.2.7", true},
		{"1.2", "1.3", false},
	} {
		want, err := parseVersion(c.asked, false)
		require.NoError(t, err)
		assert.Equal(t, c.fits, want.check(c.actual) == nil, "%s for %s", c.actual, c.asked)
	}
}

func TestAVersionIsATagBeforeItIsARange(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, public)
	for _, version := range []string{"1.2", "1.2.7", "1.3.4", "2024.01.15"} {
		registry.Publish(app(version))
	}
	for asked, want := range map[string]string{"1.2": "1.2", "1.3": "1.3.4", "2024.01.15": "2024.01.15", "": "1.3.4"} {
		assert.Equal(t, want, fetch(t, Spec{Chart: registry.URL + "/app", PlainHTTP: true, Version: asked}).Version)
	}
	refuse(t, Spec{Chart: registry.URL + "/app", PlainHTTP: true, Version: "2024.01.16"}, "no published version matches")
}

func TestAMissingBuildSelectsNoOther(t *testing.T) {
	isolate(t)
	repository, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	for _, version := range []string{"3.0.0+a", "3.0.0"} {
		repository.Publish(app(version))
		registry.Publish(app(version))
	}
	for _, repo := range []string{repository.URL, registry.URL} {
		assert.Equal(t, "3.0.0+a", fetch(t, Spec{Chart: "app", Repo: repo, PlainHTTP: true, Version: "v3.0.0+a"}).Version)
		refuse(t, Spec{Chart: "app", Repo: repo, PlainHTTP: true, Version: "3.0.0+b"}, "no published version matches 3.0.0+b")
	}
}

func TestAnIndexDecidesTheVersionUnlessTheChartIsVerified(t *testing.T) {
	isolate(t)
	repository, signed := chartserver.NewRepository(t, public), app("1.0.0")
	signed.Signer = chartserver.NewSigner(t)
	repository.ListAs(signed, "2.0.0", repository.Publish(signed))
	spec := Spec{Chart: "app", Repo: repository.URL, Version: "2.0.0"}
	assert.Equal(t, "1.0.0", fetch(t, spec).Version)
	spec.Verify, spec.Keyring = true, signed.Signer.Keyring
	refuse(t, spec, "it holds version 1.0.0, but version 2.0.0")
}

package source

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func TestEverySourceGivesTheSameChartAndChecksItsVersion(t *testing.T) {
	isolate(t)
	chart := app("0.15.2")
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	address, digest := repo.Publish(chart), registry.Publish(chart)
	registry.PublishAs(chart, "latest")
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), "repositories: [{name: saved, url: '"+repo.URL+"'}]")
	want := fetch(t, Spec{Chart: chart.Write(t, t.TempDir())}).Digest

	for name, spec := range map[string]Spec{
		"relative folder":  {Chart: chart.Write(t, "charts")},
		"archive":          {Chart: chart.WriteArchive(t, ".")},
		"URL":              {Chart: address},
		"name in repo":     {Chart: "app", Repo: repo.URL + "/"},
		"saved repo":       {Chart: "saved/app"},
		"name in registry": {Chart: "app", Repo: registry.URL},
		"OCI":              {Chart: registry.URL + "/app"},
		"OCI tag":          {Chart: registry.URL + "/app:0.15.2"},
		"OCI moving tag":   {Chart: registry.URL + "/app:latest"},
		"OCI digest":       {Chart: registry.URL + "/app@" + digest},
		"OCI both":         {Chart: registry.URL + "/app:0.15.2@" + digest},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HELMCHAIN_CACHE_DIR", t.TempDir())
			spec.PlainHTTP = true
			for _, spec.Version = range []string{"", "0.15.2", "v0.15.2", "~0.15.0", "0.15"} {
				assert.Equal(t, want, fetch(t, spec).Digest, spec.Version)
			}
			spec.Version = "0.15.7"
			refuse(t, spec, "0.15.7")
			refuse(t, spec, "0.15.2")
		})
	}
}

func TestLocalChartHidesASavedRepositoryButNotAGivenOne(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	repo.Publish(app("2.0.0"))
	app("1.0.0").Write(t, ".")
	app("1.0.0").Write(t, "saved")
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), "repositories: [{name: saved, url: '"+repo.URL+"'}]")

	assert.Equal(t, "2.0.0", fetch(t, Spec{Chart: "app", Repo: repo.URL}).Version)
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: "saved/app"}).Version)
	assert.Len(t, fetch(t, Spec{Chart: "saved/app"}).Warnings, 1)
	assert.Empty(t, fetch(t, Spec{Chart: "./saved/app"}).Warnings)
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: "./saved/app"}).Version)
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: "app"}).Version)

	assert.NoError(t, os.Remove("saved/app/Chart.yaml"))
	assert.Equal(t, "2.0.0", fetch(t, Spec{Chart: "saved/app"}).Version, "a folder that is no chart")
}

func TestBrokenHelmSettingsHarmOnlyChartsThatNeedThem(t *testing.T) {
	isolate(t)
	repo := chartserver.NewRepository(t, public)
	repo.Publish(app("1.0.0"))
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), `repositories:
- null
- just text
- {name: odd, url: [1]}
- {name: lost, url: '`+repo.URL+`/lost', caFile: missing.pem}
- {name: good, url: '`+repo.URL+`'}`)
	fetch(t, Spec{Chart: "good/app"})
	refuse(t, Spec{Chart: "odd/app"}, "not a valid URL")
	refuse(t, Spec{Chart: "lost/app"}, "missing.pem")

	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), "password: *"+password)
	fetch(t, Spec{Chart: "app", Repo: repo.URL})
	refuse(t, Spec{Chart: "good/app"}, "is not valid YAML")
}

func TestChartThatCannotBeFoundSaysWhy(t *testing.T) {
	isolate(t)
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	repo.Publish(app("1.0.0"))
	page := repo.Put("site/index.yaml", []byte("<html>Sign in</html>"))

	refuse(t, Spec{}, "no chart is named")
	refuse(t, Spec{Chart: "app"}, "set repositoryOpts.repo")
	refuse(t, Spec{Chart: "nowhere/app"}, "helm repo add")
	refuse(t, Spec{Chart: "."}, "no Chart.yaml")
	refuse(t, Spec{Chart: "s3://bucket/app.tgz"}, "helm plugin install https://github.com/hypnoglow/helm-s3")
	refuse(t, Spec{Chart: "other", Repo: repo.URL}, `no chart named "other"`)
	refuse(t, Spec{Chart: "app", Repo: repo.URL + "/site"}, "not a chart repository's index")
	refuse(t, Spec{Chart: page}, "not a chart archive")
	refuse(t, Spec{Chart: "app", Repo: repo.URL, Version: "latest"}, "neither a version")
	refuse(t, Spec{Chart: "app", Repo: registry.URL}, "set plainHttp")
	refuse(t, Spec{Chart: "app", Repo: registry.URL, PlainHTTP: true}, "404")
}

func TestIndexMayPointIntoARegistry(t *testing.T) {
	isolate(t)
	registry := chartserver.NewRegistry(t, chartserver.Options{TLS: true})
	registry.Publish(app("1.0.0"))
	repo := chartserver.NewRepository(t, public)
	repo.List(app("1.0.0"), registry.URL+"/app:1.0.0")
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: "app", Repo: repo.URL, CA: registry.CA}).Version)

	plain := chartserver.NewRegistry(t, public)
	plain.Publish(app("2.0.0"))
	repo.List(app("2.0.0"), plain.URL+"/app:2.0.0")
	refuse(t, Spec{Chart: "app", Repo: repo.URL}, "set plainHttp")
	assert.Equal(t, "2.0.0", fetch(t, Spec{Chart: "app", Repo: repo.URL, PlainHTTP: true}).Version)
}

func TestRangeFollowsNewReleasesAndSkipsPreReleases(t *testing.T) {
	isolate(t)
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	publish := func(versions ...string) {
		for _, version := range versions {
			repo.Publish(app(version))
			registry.Publish(app(version))
		}
	}
	expect := func(want, version string, devel bool) {
		t.Helper()
		for _, from := range []string{repo.URL, registry.URL} {
			assert.Equal(t, want, fetch(t, Spec{Chart: "app", Repo: from, Version: version, Devel: devel, PlainHTTP: true}).Version)
		}
	}
	publish("2.0.0-rc.1")
	refuse(t, Spec{Chart: "app", Repo: repo.URL}, "set devel")
	publish("1.6.1", "1.10.0+up1", "1.9.0")
	expect("1.6.1", "~1.6.0", false)
	expect("1.10.0+up1", "", false)
	expect("1.10.0+up1", "1.10.0+up1", false)
	expect("2.0.0-rc.1", "", true)
	expect("2.0.0-rc.1", "2.0.0-rc.1", false)
	publish("1.6.2")
	expect("1.6.2", "~1.6.0", false)
}

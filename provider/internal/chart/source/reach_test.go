package source

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func TestWhichAddressesNameTheDisk(t *testing.T) {
	for _, address := range []string{
		"file:///srv/charts", "FILE://../x", "file:x", "git+file://repo@charts", "file+enc://x", "secrets:///srv", "secrets://../x",
		"secrets://./x", "secrets://~/x", "secrets://me@/srv", "secrets://C:/x", "secrets:x",
	} {
		assert.True(t, namesDisk(address), address)
	}
	for _, address := range []string{"", "@file", "https://example.com/file", "s3://file", "profile://x", "oci://localhost:5000/x", "git+ssh://git@host/file@x"} {
		assert.False(t, namesDisk(address), address)
	}
}

// withLocalRepository gives a test the chart `private` as a folder, and in a repository that a plugin reads from the disk.
func withLocalRepository(t *testing.T) (plugin *chartserver.Plugin, folder, repository string) {
	t.Helper()
	plugin, content := withBucket(t)
	content.Publish(needing("private", ""))
	folder, err := filepath.Abs(needing("private", "").Write(t, "."))
	require.NoError(t, err)
	repository = plugin.Serve("/srv", content)
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Sprintf("repositories: [{name: local, url: %q}]", repository))
	return plugin, folder, repository
}

func TestOnlyTheUsersOwnFoldersMayDependOnTheDisk(t *testing.T) {
	clone := newGit(t, public)
	clone.Commit("charts", needing("private", ""))
	plugin, folder, local := withLocalRepository(t)
	update := func(chart string) Spec { return Spec{Chart: chart, DependencyUpdate: true} }
	for i, repository := range []string{"file://" + folder, "file://../../../../private", "git+file://" + clone.Dir + "@charts", local, "@local"} {
		// Each folder is as deep as any other, so that the relative path is right for all.
		at := func(path string) string { return filepath.Join(fmt.Sprint(i), path) }
		asking := needing("asking", fmt.Sprintf("{name: private, version: 1.0.0, repository: %q}", repository))
		own := asking.Write(t, at("a/b"))
		assert.Equal(t, []string{"private 1.0.0"}, everySubchart(fetch(t, update(own))), repository)
		nextDoor := needing("app", "{name: asking, version: 1.0.0, repository: 'file://../asking'}").Write(t, at("a/b"))
		assert.Equal(t, []string{"asking 1.0.0", "private 1.0.0"}, everySubchart(fetch(t, update(nextDoor))), repository)
		plugin.Calls()

		web := chartserver.NewRepository(t, public)
		refuse(t, update(web.Publish(asking)), "can't name the local disk")
		refuse(t, update(asking.WriteArchive(t, at("a/b"))), "can't name the local disk")
		clone.Commit("asking", asking)
		_, err := newRun().Fetch(t.Context(), update(clone.URL+"@asking/asking"))
		assert.Regexp(t, "can't name the local disk|outside", err, repository)
		fetching := needing("fetching", fmt.Sprintf("{name: asking, version: 1.0.0, repository: %q}", web.URL)).Write(t, at(""))
		holding := needing("holding", "").Write(t, at(""))
		asking.Write(t, at("holding/charts"))
		for _, outer := range []string{fetching, holding} {
			chart := fetch(t, update(outer))
			assert.Equal(t, []string{"asking 1.0.0"}, everySubchart(chart), "%s in %s", repository, outer)
			assert.Contains(t, fmt.Sprint(chart.Warnings), "asks for private 1.0.0, which charts/ lacks")
		}
		assert.Empty(t, plugin.Calls())

		asking.Files = files{"charts/private/Chart.yaml": "{apiVersion: v2, name: private, version: 1.0.0}"}
		assert.Equal(t, []string{"private 1.0.0"}, everySubchart(fetch(t, update(web.Publish(asking)))), "it was packaged with its dependency")
	}
}

func TestASubChartStaysInItsHolderByEveryWay(t *testing.T) {
	withLocalRepository(t)
	needing("app", "").Write(t, ".")
	needing("held", "{name: step, version: 1.0.0, repository: 'file://../../lib/step'}").Write(t, "app/charts")
	needing("step", "{name: private, version: 1.0.0, repository: 'file://../../../private'}").Write(t, "app/lib")
	assert.Equal(t, []string{"held 1.0.0", "step 1.0.0"}, everySubchart(fetch(t, Spec{Chart: "app", DependencyUpdate: true})))
}

func TestADependencyIsNeverAFileNorAPathByItsName(t *testing.T) {
	withLocalRepository(t)
	needing("private", "").WriteArchive(t, ".")
	for dependency, reason := range map[string]string{
		"{name: private, version: 1.0.0, repository: 'file://../private-1.0.0.tgz'}": "is no folder",
		"{name: ../../private, version: 1.0.0}":                                      "names no repository",
	} {
		refuse(t, Spec{Chart: needing("app", dependency).Write(t, "."), DependencyUpdate: true}, reason)
	}
}

func TestAServerCannotLeadToTheDisk(t *testing.T) {
	plugin, folder, local := withLocalRepository(t)
	onDiskToo := chartserver.NewPlugin(t, pluginsPath(), "file", chartserver.LegacyPlugin)
	archive := local + "/private-1.0.0.tgz"
	for _, link := range []string{"file://" + folder, "git+file://" + folder + "@private-1.0.0.tgz", archive} {
		web := chartserver.NewRepository(t, public)
		web.List(needing("private", ""), link)
		refuse(t, Spec{Chart: "private", Repo: web.URL}, "an index from elsewhere can't name the local disk")
		refuse(t, Spec{Chart: "private", Repo: plugin.Serve("bucket", web)}, "an index from elsewhere can't name the local disk")
		web.Handle("/moved.tgz", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, link, http.StatusFound) })
		refuse(t, Spec{Chart: web.URL + "/moved.tgz"}, "unsupported protocol scheme")
	}
	assert.Empty(t, onDiskToo.Calls())
	assert.NotContains(t, plugin.Calls(), "private-1.0.0.tgz")
	fetch(t, Spec{Chart: archive})
	fetch(t, Spec{Chart: "local/private"})
}

// A plugin such as helm-secrets reads secrets://folder/file from the disk, and nothing in the address tells it from a bucket's.
func TestOnlyTheUserChoosesAPluginThatMayReadTheDisk(t *testing.T) {
	repo := newGit(t, public)
	plugin := chartserver.NewPlugin(t, pluginsPath(), "secrets", chartserver.LegacyPlugin)
	content := chartserver.NewRepository(t, public)
	content.Publish(needing("private", ""))
	folder := plugin.Serve("relative/path", content)
	archive := folder + "/private-1.0.0.tgz"
	asking := dependent("asking", "private", folder)
	web := chartserver.NewRepository(t, public)
	web.List(needing("private", ""), archive)
	write(t, repo.Dir+"/index.yaml", "entries:\n  private:\n  - {version: 1.0.0, urls: ['"+archive+"']}\n")
	repo.Commit("", asking)
	fromElsewhere := []Spec{
		{Chart: web.Publish(asking), DependencyUpdate: true}, {Chart: repo.URL + "@asking"},
		{Chart: "private", Repo: web.URL}, {Chart: "private", Repo: repo.URL},
	}
	for _, spec := range fromElsewhere {
		refuse(t, spec, "helm repo add")
	}
	assert.Empty(t, plugin.Calls())

	content.Publish(asking)
	fetch(t, Spec{Chart: "asking", Repo: plugin.Serve("other", content), DependencyUpdate: true})
	fetch(t, Spec{Chart: asking.Write(t, "."), DependencyUpdate: true})
	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Sprintf("repositories: [{name: saved, url: %q}]", folder))
	for _, spec := range fromElsewhere {
		fetch(t, spec)
	}
}

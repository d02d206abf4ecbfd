package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

// newGit isolates a test, also from the user's git settings, and gives it a repository.
func newGit(t testing.TB, options chartserver.Options, flags ...string) *chartserver.Git {
	t.Helper()
	isolate(t)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ASKPASS", "")
	t.Setenv("no_proxy", "*")
	return chartserver.NewGit(t, options, flags...)
}

func link(t *testing.T, target, path string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.Symlink(target, path))
}

func dependent(name, dependency, repository string) testChart {
	return testChart{Name: name, Version: "1.0.0", Metadata: fmt.Sprintf("dependencies: [{name: %s, version: 1.x, repository: %q}]", dependency, repository)}
}

func TestAChartInGitEqualsThatOfAClone(t *testing.T) {
	repo := newGit(t, public)
	chart := dependent("app", "common", "file://../common")
	chart.Files = files{
		".helmignore": "*.md\nbuild/\ngone\n", "README.md": "x", "build/x": "x", "templates/a b\n.yaml": "\uFEFFkind: A\r\n",
		".gitattributes": "tests export-ignore\nstamp export-subst\n", "tests/a": "x", "stamp": "$Format:%H$", "empty": "",
		"charts/held/Chart.yaml": "apiVersion: v2\nname: held\nversion: 1.0.0",
	}
	write(t, repo.Dir+"/shared/helpers/_a.tpl", "shared")
	link(t, "../../../shared/helpers", repo.Dir+"/charts/app/templates/folder")
	link(t, "templates/folder/../helpers/_a.tpl", repo.Dir+"/charts/app/file")
	link(t, "/nowhere", repo.Dir+"/charts/app/gone")
	link(t, "charts/app", repo.Dir+"/current")
	commit := repo.Commit("charts", chart, testChart{Name: "common", Version: "1.0.0"})
	want := fetch(t, Spec{Chart: repo.Dir + "/charts/app", DependencyUpdate: true})
	require.Contains(t, want.Files(), "templates/folder/_a.tpl")
	require.Len(t, want.Root.Subcharts, 2)

	for _, spec := range []Spec{
		{Chart: repo.URL + "@charts/app?ref=main", DependencyUpdate: true},
		{Chart: repo.URL + "@charts/app"},
		{Chart: repo.URL + "@charts/app-1.0.0.tgz?sparse=0"},
		{Chart: "git+file://" + repo.Dir + "@charts/app?ref=" + commit},
		{Chart: "app", Repo: repo.URL + "@charts", Version: "1.x"},
		{Chart: "app", Repo: repo.URL + "@charts/app"},
	} {
		got := fetch(t, spec)
		assert.Equal(t, want.Digest, got.Digest, spec)
		require.Len(t, got.Commits, 2)
		assert.Equal(t, commit, got.Commits[1].ID)
		assert.Empty(t, got.Warnings)
	}
	refuse(t, Spec{Chart: repo.URL + "@current?depupdate=0"}, "missing from charts/: common")
}

func TestEachKindOfRefIsFetchedFromEachKindOfServer(t *testing.T) {
	for name, flags := range map[string][]string{"usual": nil, "old protocol": nil, "SHA-256": {"--object-format=sha256"}} {
		t.Run(name, func(t *testing.T) {
			repo := newGit(t, public, flags...)
			if name == "old protocol" {
				write(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[protocol]\nversion = 0")
			}
			commit := func(version string) string {
				write(t, repo.Dir+"/Chart.yaml", "apiVersion: v2\nname: app\nversion: "+version)
				return repo.Commit("")
			}
			first := commit("1.0.0")
			commit("2.0.0")
			repo.Run("tag", "--annotate", "--message=Two", "v2+b")
			commit("3.0.0")
			repo.Run("branch", "release/3")
			commit("4.0.0")
			for ref, version := range map[string]string{first: "1.0.0", "v2+b": "2.0.0", "release/3": "3.0.0", "": "4.0.0"} {
				assert.Equal(t, version, fetch(t, Spec{Chart: repo.URL + "?ref=" + ref}).Version)
			}
			refuse(t, Spec{Chart: repo.URL + "?ref=" + strings.Repeat("1", len(first))}, "has no commit 1111")
		})
	}
}

func TestGitErrorsNameTheCause(t *testing.T) {
	repo := newGit(t, public)
	refuse(t, Spec{Chart: repo.URL}, "no default branch")
	write(t, repo.Dir+"/docs/a.md", "")
	commit := repo.Commit("charts", app("1.0.0"))
	for address, reason := range map[string]string{
		"@charts/app?ref=trunk":         `no branch or tag "trunk"`,
		"@charts/app?ref=" + commit[:8]: "give its whole ID",
		"@charts/ap":                    "has no path charts/ap",
		"@docs":                         "there is no chart in /docs",
		"@charts":                       "one of its charts (app in charts/app)",
		"@docs/a.md":                    "not a chart archive",
		"@../repo/charts/app":           "leads out of the git repository",
		"sitory":                        "not found",
	} {
		refuse(t, Spec{Chart: repo.URL + address}, reason)
	}
	refuse(t, Spec{Chart: "db", Repo: repo.URL + "@charts"}, `no chart named "db", but has app in charts/app`)
	refuse(t, Spec{Chart: "app", Repo: repo.URL + "@charts", Version: "2.x"}, "it holds version 1.0.0")
	t.Setenv("PATH", t.TempDir())
	refuse(t, Spec{Chart: repo.URL + "@charts/app"}, "git is not installed")
}

func TestNothingOutsideARepositoryIsReadAndNothingInItIsLeftOut(t *testing.T) {
	repo := newGit(t, public)
	other := chartserver.NewGit(t, public)
	other.Commit("", app("1.0.0"))
	outside := filepath.Join(other.Dir, "app")
	relative, err := filepath.Rel(repo.Dir+"/x", outside)
	require.NoError(t, err)
	plain := func(name string, content files) testChart {
		return testChart{Name: name, Version: "1.0.0", Files: content}
	}
	link(t, outside+"/Chart.yaml", repo.Dir+"/absolute/file")
	link(t, relative, repo.Dir+"/relative/folder")
	link(t, "loop", repo.Dir+"/loop/loop")
	link(t, ".", repo.Dir+"/circle/self")
	write(t, repo.Dir+"/indexed/index.yaml", "entries:\n  app:\n  - {version: 1.0.0, urls: ['git+file://"+other.Dir+"@app']}\n")
	commit := repo.Commit("", plain("absolute", nil), plain("relative", nil), plain("loop", nil), plain("circle", nil), plain("module", nil),
		plain("ignored", files{".helmignore": "vendor/"}), plain("lfs", files{"big": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"}),
		dependent("far", "app", "file://"+outside), dependent("near", "app", "file://"+relative), dependent("local", "app", "git+file://"+other.Dir))
	for _, path := range []string{"module/vendor", "ignored/vendor"} {
		repo.Run("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	}
	repo.Run("commit", "--message=Add submodules")

	for path, reason := range map[string]string{
		"absolute": "absolute/file: it leads out of", "relative": "relative/folder: it leads out of", "far": "leads out of", "near": "leads out of",
		"loop": "too many links", "circle": "too many links", "local": "can't name the local disk",
		"module": "module/vendor: it is a git submodule", "module/vendor": "git submodule", "module/vendor/app": "git submodule", "lfs": "lfs/big: it is stored in Git LFS",
	} {
		refuse(t, Spec{Chart: repo.URL + "@" + path, DependencyUpdate: true}, reason)
	}
	refuse(t, Spec{Chart: "git+file://" + repo.Dir + "@local"}, "can't name the local disk")
	refuse(t, Spec{Chart: "app", Repo: repo.URL + "@indexed"}, "can't name the local disk")
	fetch(t, Spec{Chart: repo.URL + "@ignored"})
	for _, own := range []string{"far", "near", "local"} {
		fetch(t, Spec{Chart: filepath.Join(repo.Dir, own), DependencyUpdate: true})
	}
}

func TestAGitRepositoryServesAsAChartRepository(t *testing.T) {
	repo := newGit(t, public)
	elsewhere := chartserver.NewRepository(t, public)
	signer := chartserver.NewSigner(t)
	signed := app("1.0.0")
	signed.Signer = signer
	write(t, repo.Dir+"/site/"+signed.FileName(), string(signed.Archive(t)))
	write(t, repo.Dir+"/site/"+signed.FileName()+".prov", string(signed.Provenance(t)))
	write(t, repo.Dir+"/site/index.yaml", fmt.Sprintf(`apiVersion: v1
entries:
  app:
  - {version: 1.0.0, urls: [app-1.0.0.tgz]}
  - {version: 2.0.0, urls: [%q]}
  - {version: 3.0.0, urls: [%q]}
`, elsewhere.Publish(app("2.0.0")), repo.URL+"@v/app-3.0.0.tgz?ref=main"))
	write(t, repo.Dir+"/v/three/Chart.yaml", "apiVersion: v2\nname: app\nversion: 3.0.0")
	write(t, repo.Dir+"/v/broken/Chart.yaml", "{")
	repo.Commit("v", app("1.5.0"))

	for asked, version := range map[string]string{"1.x": "1.0.0", "2.0.0": "2.0.0", "": "3.0.0"} {
		assert.Equal(t, version, fetch(t, Spec{Chart: "app", Repo: repo.URL + "@site", Version: asked}).Version)
	}
	fetch(t, Spec{Chart: "app", Repo: repo.URL + "@site", Version: "1.0.0", Verify: true, Keyring: signer.Keybox()})
	assert.Equal(t, "3.0.0", fetch(t, Spec{Chart: "app", Repo: repo.URL + "@v"}).Version)

	write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), "repositories: [{name: saved, url: '"+repo.URL+"@v?ref=main'}]")
	assert.Equal(t, "1.5.0", fetch(t, Spec{Chart: "saved/app", Version: "1.x"}).Version)
	for _, repository := range []string{repo.URL + "@v?ref=main", "@saved"} {
		chart := fetch(t, Spec{Chart: dependent("shop", "app", repository).Write(t, t.TempDir()), DependencyUpdate: true})
		assert.Equal(t, "1.5.0", chart.Root.Subcharts[0].Metadata.Version)
		assert.Equal(t, "app", chart.Commits[0].Chart)
		repo.Commit("")
		again := fetch(t, Spec{Chart: dependent("shop", "app", repository).Write(t, t.TempDir()), DependencyUpdate: true, Commits: chart.Commits})
		assert.Equal(t, chart.Commits, again.Commits, "a deployed commit is not looked up")
	}
}

func TestABranchIsLookedUpOnceInARunAndACommitFetchedOnce(t *testing.T) {
	repo := newGit(t, public)
	repo.Commit("")
	first := repo.Commit("", app("1.0.0"), testChart{Name: "db", Version: "1.0.0"}, testChart{Name: "web", Version: "1.0.0"})
	run := newRun()
	var group sync.WaitGroup
	for _, name := range []string{"app", "db"} {
		group.Go(func() {
			_, err := run.Fetch(t.Context(), Spec{Chart: repo.URL + "@" + name + "?ref=main"})
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Equal(t, 2, repo.Count("info/refs"), "one lookup and one fetch")
	assert.FileExists(t, filepath.Join(cacheFiles(t, commitsKind)[0], "shallow"))

	second := repo.Commit("", app("2.0.0"))
	web, err := run.Fetch(t.Context(), Spec{Chart: repo.URL + "@web?ref=main"})
	require.NoError(t, err)
	assert.Equal(t, first, web.Commits[0].ID, "the run keeps to its commit")
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: repo.URL + "@app?ref=" + first}).Version)
	assert.Equal(t, "1.0.0", fetch(t, Spec{Chart: repo.URL + "@app?ref=main", Commits: web.Commits}).Version)
	assert.Equal(t, 2, repo.Count("info/refs"))

	moved := fetch(t, Spec{Chart: repo.URL + "@web?ref=main"})
	assert.Equal(t, second, moved.Commits[0].ID)
	assert.Equal(t, web.Digest, moved.Digest)
}

func TestOneLookupServesAllTagsButNoBranchThatMayHaveMoved(t *testing.T) {
	repo := newGit(t, public)
	first := repo.Commit("", app("1.0.0"))
	for _, ref := range [][]string{{"tag", "v1"}, {"tag", "--annotate", "--message=One", "app/v1"}, {"tag", "both"}, {"branch", "both"}} {
		repo.Run(ref...)
	}
	run := newRun()
	commitAt := func(ref string) string {
		chart, err := run.Fetch(t.Context(), Spec{Chart: repo.URL + "@app?ref=" + ref})
		require.NoError(t, err, ref)
		return chart.Commits[0].ID
	}
	assert.Equal(t, first, commitAt("v1"))
	assert.Equal(t, first, commitAt("app/v1"))
	assert.Equal(t, 2, repo.Count("info/refs"), "one lookup and one fetch")

	second := repo.Commit("", app("2.0.0"))
	repo.Run("tag", "v2")
	repo.Run("branch", "--force", "both")
	repo.Run("update-ref", "refs/pull/1/head", second)
	for _, ref := range []string{"main", "v2", "both", "pull/1/head"} {
		assert.Equal(t, second, commitAt(ref), ref)
	}
}

func TestTheChartsOfAFolderAreListedOnceForEachCommit(t *testing.T) {
	repo := newGit(t, public)
	run := newRun()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		commit := repo.Commit("charts", app(version), testChart{Name: "db" + version, Version: version})
		for _, name := range []string{"app", "db" + version} {
			chart, err := run.Fetch(t.Context(), Spec{Chart: name, Repo: repo.URL + "@charts?ref=" + commit})
			require.NoError(t, err)
			assert.Equal(t, version, chart.Version)
		}
		listed, err := readOnce(t.Context(), &run.chartFolders, place{in: opened(t, repo, commit), path: "charts"}, func() ([]chartFolder, error) {
			return nil, assert.AnError
		})
		require.NoError(t, err)
		assert.NotEmpty(t, listed)
	}
}

// opened is a commit as a run of its own reads it.
func opened(t *testing.T, repo *chartserver.Git, commit string) *checkout {
	remote := git.Remote{URL: strings.TrimPrefix(repo.URL, "git+"), Patience: time.Minute}
	c, err := newRun().openCommit(t.Context(), remote, commit)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestAFailedReadOfACommitIsSharedUnlessTheCopyWasDamaged(t *testing.T) {
	repo := newGit(t, public)
	commit := repo.Commit("", app("1.0.0"))
	damaged := opened(t, repo, commit)
	damaged.Close()
	var known memo.Cancellable[[]byte]
	reads := 0
	read := func(from *checkout, path string) error {
		at := place{in: from, path: path}
		_, err := readOnce(t.Context(), &known, at, func() ([]byte, error) {
			reads++
			return at.read(MaxChartFileSize)
		})
		return err
	}
	whole := opened(t, repo, commit)
	require.ErrorIs(t, read(whole, "app/none"), fs.ErrNotExist)
	require.ErrorIs(t, read(whole, "app/none"), fs.ErrNotExist)
	assert.Equal(t, 1, reads)

	require.Error(t, read(damaged, "app/Chart.yaml"))
	assert.NoError(t, read(whole, "app/Chart.yaml"))
}

func TestTheLastCommitSeenStandsInOnlyForWhatTheReleaseRuns(t *testing.T) {
	repo := newGit(t, public)
	spec := Spec{Chart: repo.URL + "@app?ref=main"}
	deployedAfter := func(charts ...testChart) Deployed {
		repo.Commit("", charts...)
		return Deployed{Commits: fetch(t, spec).Commits}
	}
	older := deployedAfter(app("1.0.0"))
	same := deployedAfter(app("2.0.0"))
	otherRef := Deployed{Commits: fetch(t, Spec{Chart: repo.URL + "@app?ref=" + older.Commits[0].ID}).Commits}
	deployedAfter()
	assert.NoError(t, fetch(t, spec).RequireCurrent(older), "the repository has answered")

	standsIn := func(reason string) {
		cached := fetch(t, spec)
		assert.ErrorContains(t, cached.Unconfirmed, reason)
		assert.NoError(t, cached.RequireCurrent(same))
		for _, deployed := range []Deployed{{}, older, otherRef} {
			assert.ErrorContains(t, cached.RequireCurrent(deployed), reason)
		}
	}
	repo.Commit("", app("3.0.0"))
	small := newRun()
	small.maxCommitSize = 100
	_, err := small.Fetch(t.Context(), spec)
	assert.ErrorContains(t, err, "larger than the limit", "the branch is known to have moved")
	repo.Run("branch", "--move", "trunk")
	standsIn(`no branch or tag "main"`)
	repo.Close()
	standsIn("git failed")
	refuse(t, Spec{Chart: repo.URL + "@app?ref=other"}, "git failed")
}

func TestTheCacheOfCommitsIsSharedBoundedAndOptional(t *testing.T) {
	repo := newGit(t, public)
	spec := Spec{Chart: repo.URL + "@app?ref=" + repo.Commit("", app("1.0.0"))}
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			_, err := newRun().Fetch(t.Context(), spec)
			assert.NoError(t, err)
		})
	}
	group.Wait()
	first := cacheFiles(t, commitsKind)
	require.Len(t, first, 1)

	require.NoError(t, os.RemoveAll(filepath.Join(first[0], "objects", "pack")))
	fetch(t, spec)
	requests := repo.Count("")
	fetch(t, spec)
	assert.Equal(t, requests, repo.Count(""), "the damaged copy was replaced")

	abandoned := filepath.Join(filepath.Dir(first[0]), partialPrefix+"1")
	write(t, abandoned+"/HEAD", "")
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	require.NoError(t, os.Chtimes(first[0], time.Time{}, time.Now().Add(-time.Hour)))
	small := newRun()
	small.cache.limit = leastFileSize
	_, err := small.Fetch(t.Context(), Spec{Chart: repo.URL + "@app?ref=" + repo.Commit("")})
	require.NoError(t, err)
	assert.Len(t, cacheFiles(t, commitsKind), 1)
	assert.NoDirExists(t, first[0])

	small.cache.limit = 0
	_, err = small.Fetch(t.Context(), Spec{Chart: repo.URL + "@app?ref=" + repo.Commit("")})
	require.NoError(t, err, "a commit that is deleted while it is open")
	small.maxCommitSize = 100
	_, err = small.Fetch(t.Context(), Spec{Chart: repo.URL + "@app?ref=" + repo.Commit("")})
	assert.ErrorContains(t, err, "larger than the limit")
	assert.Empty(t, cacheFiles(t, commitsKind))

	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("HELMCHAIN_CACHE_DIR", filepath.Join(os.DevNull, "cache"))
	fetch(t, spec)
	assert.NoError(t, os.Remove(temporary), "nothing is left in it")
}

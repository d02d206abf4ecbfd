// Package source finds, fetches, verifies and caches Helm charts.
//
// An engine loads them. Helm's downloader is not used, since it cannot be cancelled, needs credentials in
// files, and parses a whole repository index for each chart. Archives are only ever unpacked in memory.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/downloader"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// Spec says which chart to fetch, and how.
type Spec struct {
	// Helm is the version whose engine reads the chart. Zero means Helm 3.
	Helm engine.Version

	// Chart is a folder, an archive, a URL, an oci:// or git+ address, repo/name, or a name in Repo.
	Chart string
	// Version is an exact version or a range. Empty means the newest.
	Version string
	// Devel lets the newest version be a pre-release.
	Devel bool
	// PlainHTTP talks to an OCI registry without TLS.
	PlainHTTP bool
	// Verify checks the chart's provenance against Keyring, or else the user's GnuPG public keyring.
	Verify bool
	// DependencyUpdate fetches the declared dependencies that the chart, or a sub-chart, doesn't hold.
	DependencyUpdate bool
	Keyring          []byte

	// Repo is the address of a repository.
	Repo               string
	Username, Password string
	// CA, Cert and Key are PEM.
	CA, Cert, Key []byte

	// Commits are those of a deployed chart. A git ref that is among them is not looked up.
	Commits []Commit

	// fresh takes nothing from the cache but what a registry has just named by its digest.
	fresh bool
}

// Fetcher fetches each chart and index once. It is safe for concurrent use.
type Fetcher struct {
	cache        cache
	locator      locator
	firstRetry   time.Duration
	imageTimeout time.Duration
	maxIndexSize int64
	// plugins gives Helm's, and pluginTimeout bounds one run of a plugin.
	plugins       func() downloader.Plugins
	pluginTimeout time.Duration
	// gitPatience and maxCommitSize bound what git may take.
	gitPatience   time.Duration
	maxCommitSize int64

	charts     memo.Cancellable[*Chart]
	archives   memo.Cancellable[*engine.Chart]
	downloads  memo.Cancellable[[]byte]
	indexes    memo.Cancellable[index]
	tagLists   memo.Cancellable[[]release]
	transports memo.Cancellable[*http.Transport]
	registries memo.Cancellable[*registry]
	images     memo.Cancellable[struct{}]
	keyrings   memo.Cancellable[openpgp.EntityList]
	refs       memo.Cancellable[string]
	refLists   memo.Cancellable[git.Refs]
	commits    memo.Cancellable[struct{}]
	// chartFolders and gitFolders hold what has been read of commits, for the other charts that are in them.
	chartFolders memo.Cancellable[[]chartFolder]
	gitFolders   git.Folders
	// down holds the failure of each origin that gave no answer.
	down sync.Map
}

// NewFetcher returns a Fetcher that uses the cache and the Helm settings that the environment names.
func NewFetcher() *Fetcher {
	return &Fetcher{
		cache:        defaultCache(),
		locator:      locator{repositories: sync.OnceValues(readRepositories)},
		firstRetry:   250 * time.Millisecond,
		imageTimeout: imageTimeout,
		maxIndexSize: MaxIndexSize,

		plugins:       sync.OnceValue(downloader.Installed),
		pluginTimeout: pluginTimeout,
		gitPatience:   stallTimeout,
		maxCommitSize: maxCommitSize,
	}
}

// Fetch returns the chart that spec names. The same spec always gets the same answer, chart or error, unless its
// context ended first.
func (f *Fetcher) Fetch(ctx context.Context, spec Spec) (*Chart, error) {
	spec.Chart = strings.TrimSpace(spec.Chart)
	spec.Repo = strings.TrimSpace(spec.Repo)
	if spec.Chart == "" {
		return nil, errors.New("no chart is named: set chart to a path, a URL or a name")
	}
	spec.Helm = cmp.Or(spec.Helm, engine.Helm3)
	workDir, _ := os.Getwd() // without one, a relative path fails when it is opened
	return f.charts.Try(ctx, keyOf(workDir, spec), func() (*Chart, error) {
		chart, err := f.fetch(ctx, spec)
		if err != nil {
			return nil, fmt.Errorf("chart %s: %w", withoutSecrets(spec.Chart), err)
		}
		return chart, nil
	})
}

func (f *Fetcher) fetch(ctx context.Context, spec Spec) (*Chart, error) {
	version, err := parseVersion(spec.Version, spec.Devel)
	if err != nil {
		return nil, err
	}
	want := request{helm: spec.Helm, version: version, fresh: spec.fresh, commits: spec.Commits, downloads: &downloads{}}
	defer want.downloads.close(ctx)
	if spec.Verify {
		want.keyring, err = f.keyrings.Try(ctx, digestOf(spec.Keyring), func() (openpgp.EntityList, error) { return readKeyring(spec.Keyring) })
		if err != nil {
			return nil, err
		}
	}
	from, err := f.locator.locate(spec)
	if err != nil {
		return nil, err
	}
	root, folder, err := f.open(ctx, from, want)
	if err != nil {
		return nil, err
	}
	if root.Metadata.Type == "library" {
		return nil, errors.New("it is a library chart, which cannot be installed: list it in another chart's dependencies")
	}
	// As with helm-git, a chart in git needs no charts/.
	if fillsGaps := from.git != nil && !from.git.SkipDependencies; spec.DependencyUpdate || fillsGaps && requireDependencies(root) != nil {
		c := completion{Fetcher: f, spec: spec, downloads: want.downloads, room: newBudget(spec.Helm)}
		if root, err = c.complete(ctx, parent{chart: root, folder: folder}); err != nil {
			return nil, err
		}
	}
	if err := requireDependencies(root); err != nil {
		return nil, err
	}
	chart := newChart(spec.Helm, root)
	want.downloads.describe(chart)
	from.place = folder
	chart.Warnings = warningsAbout(chart, from, version)
	chart.Settled = settledVersion(chart, from, version)
	return chart, nil
}

func settledVersion(chart *Chart, from location, asked version) string {
	mayMove := from.remote != nil && from.remote.pin(asked) == ""
	if mayMove && from.remote.pin(version{text: chart.Version}) != "" {
		return chart.Version
	}
	return ""
}

func warningsAbout(chart *Chart, from location, asked version) (warnings []string) {
	if asked.check(chart.Version) != nil {
		warnings = append(warnings, fmt.Sprintf("the repository's index gives this chart for version %s, but its Chart.yaml says %s. "+
			"As in Helm, the index decides.", asked.text, chart.Version))
	}
	if from.hides != "" {
		warnings = append(warnings, fmt.Sprintf("%s is a local chart, and %s is also one of Helm's repositories. As in Helm, the local chart is taken. "+
			"Write ./%[1]s if you mean that, or else set repositoryOpts.repo.", from.path, from.hides))
	}
	found := mismatches(engines.Of(chart.Helm), chart.Root, "")
	if from.isFolder() {
		found = append(found, lockMismatches(chart.Root)...)
	}
	if len(found) > 0 {
		warnings = append(warnings, "the sub-charts are not those that the chart declares. As in Helm, what charts/ holds is deployed. "+
			"Set dependencyUpdate, run `helm dependency update`, or correct Chart.yaml:\n  "+strings.Join(found, "\n  "))
	}
	return warnings
}

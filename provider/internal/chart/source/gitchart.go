package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// gitChart is a chart in a git repository: the one at the address, or else the one of this name there.
type gitChart struct {
	git.Address
	name   string
	access git.Access
	// spec has the credentials for a host that an index points to.
	spec Spec
}

func newGitChart(text, name string, with access, spec Spec) (*gitChart, error) {
	address, err := git.Parse(text)
	if err != nil {
		return nil, err
	}
	chart := &gitChart{Address: address, name: name, spec: spec}
	if !strings.HasPrefix(address.Repository, "http") {
		return chart, nil
	}
	chart.access = git.Access{
		Username: with.username, Password: with.password, CA: asText(with.ca), Cert: asText(with.cert), Key: asText(with.key), Insecure: with.insecure,
	}
	_, err = tlsConfig(with) // git would say less about a file that isn't PEM
	return chart, err
}

// openGit finds a chart in its commit, and opens it.
func (f *Fetcher) openGit(ctx context.Context, c *gitChart, want request) (*engine.Chart, place, error) {
	commit, err := f.checkOut(ctx, c, want)
	if err != nil {
		return nil, place{}, err
	}
	chart, from, err := f.openInCommit(ctx, c, place{commit, c.Path}, want)
	if err != nil {
		return nil, place{}, fmt.Errorf("at commit %s: %w", log.ShortCommit(commit.id), err)
	}
	return chart, from, nil
}

func (f *Fetcher) openInCommit(ctx context.Context, c *gitChart, at place, want request) (*engine.Chart, place, error) {
	if c.name != "" && at.at("index.yaml").isChart() {
		if chart, from, err := f.openIndexed(ctx, c, at, want); !errors.Is(err, errNotListed) {
			return chart, from, err
		}
	}
	found, err := f.findInCommit(ctx, at, c.name, want.version)
	if err != nil {
		return nil, place{}, err
	}
	return f.open(ctx, location{place: found}, want)
}

var errNotListed = errors.New("the index has no such chart")

// openIndexed follows an index.yaml that was committed, to an archive beside it or to another source.
func (f *Fetcher) openIndexed(ctx context.Context, c *gitChart, folder place, want request) (*engine.Chart, place, error) {
	committed, err := readOnce(ctx, &f.indexes, folder, func() (index, error) {
		text, err := folder.at("index.yaml").read(f.maxIndexSize)
		parsed, _ := parseIndex(text) // a file of that name may be something else
		return parsed, err
	})
	if err != nil {
		return nil, place{}, err
	}
	releases := committed.downloadable(c.name)
	if len(releases) == 0 {
		return nil, place{}, errNotListed
	}
	chosen, err := want.version.choose(releases)
	if err != nil {
		return nil, place{}, err
	}
	want.version, _ = parseVersion(chosen.Version, false) // choose has parsed it
	link, err := url.Parse(chosen.URLs[0])
	switch {
	case err != nil:
		return nil, place{}, fmt.Errorf("its index.yaml gives version %s an invalid URL", chosen.Version)
	case link.Scheme == "":
		return f.open(ctx, location{place: folder.at(link.Path)}, want)
	}
	if err := f.locator.refuseFromElsewhere(link.String()); err != nil {
		return nil, place{}, fmt.Errorf("its index.yaml gives version %s the address %s, and an index in git %w", chosen.Version, withoutSecrets(link.String()), err)
	}
	from, err := f.locator.atAddress(link.String(), "", false, c.spec)
	if err != nil {
		return nil, place{}, err
	}
	return f.open(ctx, from, want)
}

// findInCommit returns the chart that is meant by a path and a name, which may be empty.
func (f *Fetcher) findInCommit(ctx context.Context, at place, name string, want version) (place, error) {
	_, err := at.stat()
	if errors.Is(err, fs.ErrNotExist) {
		// helm-git packages each chart of a folder, and serves it under the name that the archive would have.
		for _, chart := range f.chartsAt(ctx, at.at("..")) {
			if chart.Name+"-"+chart.Version+".tgz" == filepath.Base(at.path) {
				return place{at.in, chart.path}, nil
			}
		}
		return place{}, fmt.Errorf("the repository has no path %s: correct what follows the @, or the ref", at.path)
	}
	if err != nil || name == "" && at.isChart() {
		return at, err
	}
	if _, err := at.at("Chart.yaml").stat(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return place{}, err
	}
	charts := f.chartsAt(ctx, at)
	var releases []release
	for _, chart := range charts {
		if chart.Name == name {
			releases = append(releases, release{Version: chart.Version, URLs: []string{chart.path}})
		}
	}
	switch where := path.Join("/", filepath.ToSlash(at.path)); {
	case len(charts) == 0:
		return place{}, fmt.Errorf("there is no chart in %s: after the @, give the path of a folder that has a Chart.yaml", where)
	case name == "":
		return place{}, fmt.Errorf("%s has no Chart.yaml: after the @, give the path of one of its charts (%s)", where, someOf(charts))
	case len(releases) == 0:
		return place{}, fmt.Errorf("%s has no chart named %q, but has %s", where, name, someOf(charts))
	case len(releases) == 1:
		// As for a local folder, a pre-release needs no devel.
		return place{at.in, releases[0].URLs[0]}, nil
	}
	chosen, err := want.choose(releases)
	if err != nil {
		return place{}, err
	}
	return place{at.in, chosen.URLs[0]}, nil
}

// chartFolder is a folder of a commit, with what its Chart.yaml says.
type chartFolder struct {
	path    string
	Name    string `yaml:"name"`
	Version string `yaml:"version"`
}

func someOf(charts []chartFolder) string {
	var all []string
	for _, chart := range charts {
		all = append(all, fmt.Sprintf("%s in %s", chart.Name, filepath.ToSlash(chart.path)))
	}
	return log.Some(all, 10)
}

// chartsAt lists the charts that helm-git would: the folder's own, and those of the folders in it. A broken one spoils no other.
func (f *Fetcher) chartsAt(ctx context.Context, folder place) []chartFolder {
	charts, _ := readOnce(ctx, &f.chartFolders, folder, func() (charts []chartFolder, _ error) {
		names, _ := folder.names()
		for _, name := range append([]string{"."}, names...) {
			chart := chartFolder{path: folder.at(name).path}
			text, err := folder.at(name).at("Chart.yaml").read(MaxChartFileSize)
			if err == nil && yaml.Unmarshal(text, &chart) == nil && chart.Name != "" {
				charts = append(charts, chart)
			}
		}
		return charts, nil
	})
	return charts
}

package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// completion gives a chart a sub-chart for each dependency that is declared, at every depth. It works in memory only.
type completion struct {
	*Fetcher
	spec      Spec
	downloads *downloads

	mu sync.Mutex
	// room bounds all that is fetched, since each chart may ask for many more.
	room *budget
}

// parent is a chart whose dependencies are to be completed.
type parent struct {
	chart *engine.Chart
	// folder is where it was read from, unless it came in a download.
	folder place
	// heldBy is the user's own folder whose charts/ has it, at any depth. It is empty for any other chart.
	heldBy string
	// above holds the charts that it is a sub-chart of, the outermost first.
	above []*engine.Chart
}

// nowhere is the failure of a dependency whose declaration leads to no chart.
type nowhere struct{ error }

func (c *completion) complete(ctx context.Context, p parent) (*engine.Chart, error) {
	if len(p.above) > MaxChartDepth {
		return nil, fmt.Errorf("sub-charts nest deeper than the limit of %d", MaxChartDepth)
	}
	declared := p.chart.Metadata.Dependencies
	chosen := make([][]parent, len(declared))
	if err := each(len(declared), func(i int) (err error) {
		if chosen[i], err = c.choose(ctx, p, declared[i]); err != nil {
			return fmt.Errorf("dependency %s: %w", declared[i].Name, err)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	var subcharts []parent
	for _, held := range p.chart.Subcharts {
		if !slices.ContainsFunc(declared, func(d *engine.Dependency) bool { return d.Name == held.Name() }) {
			subcharts = append(subcharts, p.held(held))
		}
	}
	for _, subchart := range slices.Concat(chosen...) {
		if !slices.ContainsFunc(subcharts, func(other parent) bool { return sameVersion(other.chart, subchart.chart) }) {
			subcharts = append(subcharts, subchart)
		}
	}
	complete := *p.chart
	complete.Subcharts = make([]*engine.Chart, len(subcharts))
	return &complete, each(len(subcharts), func(i int) (err error) {
		if complete.Subcharts[i], err = c.complete(ctx, subcharts[i]); err != nil {
			return fmt.Errorf("dependency %s: %w", subcharts[i].chart.Name(), err)
		}
		return nil
	})
}

// each makes a few calls at a time, and returns all their failures in order.
func each(count int, call func(i int) error) error {
	failures := make([]error, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error {
			failures[i] = call(i)
			return nil
		})
	}
	_ = group.Wait()
	return errors.Join(failures...)
}

func sameVersion(a, b *engine.Chart) bool {
	return a.Name() == b.Name() && a.Metadata.Version == b.Metadata.Version
}

// choose returns the sub-chart for a dependency. Helm doesn't look into a sub-chart's dependencies, so for one of
// those that can be had from nowhere, it returns whatever charts/ has of that name.
func (c *completion) choose(ctx context.Context, p parent, dependency *engine.Dependency) (chosen []parent, err error) {
	subchart, err := c.find(ctx, p, dependency)
	if _, isNowhere := errors.AsType[nowhere](err); !isNowhere || len(p.above) == 0 {
		return []parent{subchart}, err
	}
	for _, held := range heldAs(p.chart, dependency.Name) {
		chosen = append(chosen, p.held(held))
	}
	return chosen, nil
}

func (c *completion) find(ctx context.Context, p parent, dependency *engine.Dependency) (parent, error) {
	want, err := parseVersion(dependency.Version, false)
	if err != nil {
		return parent{}, nowhere{err}
	}
	// A folder next door is read afresh, since a copy in charts/ would hide edits to it.
	path, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	if isLocal && p.folder.isFolder() {
		neighbour := p.folder.at(path)
		// A sub-chart that was copied from elsewhere has left its neighbours behind.
		if len(p.above) == 0 || p.mayRead(neighbour) && neighbour.isChartFolder() {
			return c.addFolder(ctx, p, neighbour, want)
		}
	}
	// What a folder holds is often left from an earlier lock. What an archive holds is its publisher's choice.
	if p.folder.isFolder() {
		want = locked(p.chart.Lock, dependency, want)
	}
	for _, held := range heldAs(p.chart, dependency.Name) {
		if want.check(held.Metadata.Version) == nil {
			return p.held(held), nil
		}
	}
	repository := c.locator.repositoryOf(dependency)
	if err := c.locator.refuseFromElsewhere(repository, c.spec.Chart, c.spec.Repo); err != nil && !p.isOwn() {
		return parent{}, nowhere{fmt.Errorf("charts/ has no matching version of it, and it names no repository but %s: "+
			"a chart from elsewhere %w, so it must be packaged with that dependency", withoutSecrets(repository), err)}
	}
	if !isRemote(dependency) {
		return parent{}, nowhere{errors.New("charts/ has no matching version of it, and it names no repository to fetch it from")}
	}
	from, err := c.locator.locateDependency(dependency, c.spec)
	if err != nil {
		return parent{}, err
	}
	return c.add(ctx, p, from, locked(p.chart.Lock, dependency, want))
}

// addFolder opens a file:// dependency. As in Helm, that can't be a file.
func (c *completion) addFolder(ctx context.Context, p parent, folder place, want version) (parent, error) {
	if _, err := folder.stat(); errors.Is(err, git.ErrOutside) {
		return parent{}, err
	}
	if !folder.isFolder() {
		return parent{}, fmt.Errorf("%s is no folder: file:// must lead to a chart's folder", folder.path)
	}
	return c.add(ctx, p, location{place: folder}, want)
}

// add opens a sub-chart that its parent doesn't hold.
func (c *completion) add(ctx context.Context, p parent, from location, want version) (parent, error) {
	chart, folder, err := c.open(ctx, from, request{helm: c.spec.Helm, version: want, fresh: c.spec.fresh, commits: c.spec.Commits, downloads: c.downloads})
	if err != nil {
		return parent{}, err
	}
	subchart := p.below(chart, folder)
	if slices.ContainsFunc(subchart.above, func(outer *engine.Chart) bool { return sameVersion(outer, chart) && digest(outer) == digest(chart) }) {
		return parent{}, errors.New("it depends on itself: take it out of one of these charts' dependencies")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	chart.Walk(func(part *engine.Chart) {
		for i := 0; err == nil && i < len(part.Raw); i++ {
			err = c.room.spend(part.Raw[i].Name, int64(len(part.Raw[i].Data)))
		}
	})
	if err != nil {
		return parent{}, fmt.Errorf("with the other dependencies, %w", err)
	}
	return subchart, nil
}

func (p parent) below(chart *engine.Chart, folder place) parent {
	return parent{chart: chart, folder: folder, heldBy: p.heldBy, above: append(slices.Clip(p.above), p.chart)}
}

// held returns a sub-chart from charts/. Its folder there may have any name, and is known by its Chart.yaml.
func (p parent) held(chart *engine.Chart) parent {
	if !p.folder.isFolder() {
		return p.below(chart, place{})
	}
	entries, _ := p.folder.at("charts").names()
	for _, entry := range entries {
		folder := p.folder.at("charts").at(entry)
		data, err := folder.at("Chart.yaml").read(MaxChartFileSize)
		own := newFile("Chart.yaml", data)
		if err == nil && slices.ContainsFunc(chart.Raw, func(f *engine.File) bool { return f.Name == own.Name && bytes.Equal(f.Data, own.Data) }) {
			copied := p.below(chart, folder)
			copied.heldBy = cmp.Or(p.heldBy, p.folder.path)
			return copied
		}
	}
	return p.below(chart, place{})
}

func isRemote(dependency *engine.Dependency) bool {
	return dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

// locked narrows want to the version in Chart.lock, unless the lock is out of date or that version can't be fetched.
func locked(lock *engine.Lock, dependency *engine.Dependency, want version) version {
	if lock == nil || !isRemote(dependency) {
		return want
	}
	for _, entry := range lock.Dependencies {
		if entry != nil && entry.Name == dependency.Name && want.allows(entry.Version) {
			if exact, err := parseVersion(entry.Version, false); err == nil {
				return exact
			}
		}
	}
	return want
}

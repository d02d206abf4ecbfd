package source

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Confirm is Fetch for a chart that is to be deployed. A version can be published again, so the cache stands in for the
// source only if that gives the chart with the known digest. If the source then fails, the chart is Unconfirmed.
func (f *Fetcher) Confirm(ctx context.Context, spec Spec, known string) (*Chart, error) {
	cached, err := f.Fetch(ctx, spec)
	if err != nil || !cached.Cached || cached.Digest == known {
		return cached, err
	}
	spec.fresh = true
	fresh, err := f.Fetch(ctx, spec)
	if err == nil || ctx.Err() != nil {
		return fresh, err
	}
	unconfirmed := *cached
	unconfirmed.Unconfirmed = err
	return &unconfirmed, nil
}

// Deployed is what a release was last given of a Chart. It is zero for a new release, and may lack the Name.
type Deployed struct {
	Name, Version, Digest string
	Published             map[string]string
	Commits               []Commit
}

// Republished names the downloaded charts that were deployed with the same version and other content.
func (c *Chart) Republished(deployed Deployed) (names []string) {
	if c.Digest == deployed.Digest {
		return nil
	}
	earlier := map[string]string{publishedAs(cmp.Or(deployed.Name, c.Name), deployed.Version): deployed.Digest}
	maps.Copy(earlier, deployed.Published)
	for name, digest := range c.Published {
		if earlier[name] != "" && earlier[name] != digest {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// IsPublished reports a chart that was itself downloaded, and not only its dependencies.
func (c *Chart) IsPublished() bool { return c.Published[publishedAs(c.Name, c.Version)] == c.Digest }

func publishedAs(name, version string) string { return name + " " + version }

// downloads gathers the remote charts that go into one Chart.
type downloads struct {
	mu     sync.Mutex
	charts []*engine.Chart
	cached bool
	// checkouts stay open until the Chart is whole, since its dependencies may be in them.
	checkouts []*checkout
	commits   []Commit
}

func (d *downloads) keep(opened *checkout) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.checkouts = append(d.checkouts, opened)
}

func (d *downloads) close(ctx context.Context) {
	for _, opened := range d.checkouts {
		opened.close(ctx)
	}
}

// addFrom notes the commit of a chart that was read from one.
func (d *downloads) addFrom(from place, chart *engine.Chart) {
	if c, isGit := from.in.(*checkout); isGit {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.commits = append(d.commits, Commit{Chart: chart.Name(), Ref: c.ref, ID: c.id, Digest: digest(chart), unconfirmed: c.unconfirmed != nil})
	}
}

func (d *downloads) add(chart *engine.Chart, cached bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.charts = append(d.charts, chart)
	d.cached = d.cached || cached
}

func (d *downloads) describe(c *Chart) {
	c.Cached = d.cached
	for _, opened := range d.checkouts {
		c.Unconfirmed = cmp.Or(c.Unconfirmed, opened.unconfirmed)
	}
	c.Commits = slices.Compact(slices.SortedFunc(slices.Values(d.commits), func(a, b Commit) int {
		return cmp.Or(cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Ref, b.Ref), cmp.Compare(a.Digest, b.Digest))
	}))
	c.Published = map[string]string{}
	for _, chart := range d.charts {
		sum := c.Digest
		if chart != c.Root {
			sum = digest(chart)
		}
		// Two sources may each have a chart of this name and version, and the order of their answers must not count.
		name := publishedAs(chart.Name(), chart.Metadata.Version)
		c.Published[name] = max(c.Published[name], sum)
	}
}

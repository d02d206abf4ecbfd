package source

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// userAgent starts as Helm's does, because some repositories serve only Helm.
const userAgent = "Helm/3 helmchain"

// urlChart is an archive at a URL.
type urlChart struct {
	address *url.URL
	access  access
}

func (c urlChart) origin() string { return c.access.origin }

func (c urlChart) pin(want version) string {
	if !isExact(want.text) {
		return ""
	}
	return keyOf("url", c.address.String(), want.text)
}

func (c urlChart) download(ctx context.Context, f *Fetcher, want request) (artifact, error) {
	return f.downloadArchive(ctx, c.address, c.access, "", want)
}

// indexedChart is a chart in a repository that has an index.yaml.
type indexedChart struct {
	repo   *url.URL
	name   string
	access access
	// plainHTTP is for a registry that the index points to.
	plainHTTP bool
}

func (c indexedChart) origin() string { return c.access.origin }

func (c indexedChart) pin(want version) string {
	if !isExact(want.text) {
		return ""
	}
	return keyOf("repository", c.repo.JoinPath("/").String(), c.name, want.text)
}

func (c indexedChart) download(ctx context.Context, f *Fetcher, want request) (artifact, error) {
	releases, err := f.releases(ctx, c)
	if err != nil {
		return artifact{}, err
	}
	chosen, err := want.version.choose(releases)
	if err != nil {
		return artifact{}, err
	}
	result, err := c.follow(ctx, f, chosen, want)
	result.listed = true
	return result, err
}

// follow downloads what an entry of the index points to.
func (c indexedChart) follow(ctx context.Context, f *Fetcher, chosen release, want request) (artifact, error) {
	link, err := url.Parse(chosen.URLs[0])
	if err != nil {
		return artifact{}, fmt.Errorf("the repository's index gives version %s an invalid URL", chosen.Version)
	}
	address := c.repo.JoinPath("/").ResolveReference(link)
	if err := f.locator.refuseFromElsewhere(address.String(), c.repo.String()); err != nil && !namesDisk(c.repo.String()) {
		return artifact{}, fmt.Errorf("the repository's index gives version %s the address %s, and an index from elsewhere %w: "+
			"correct the index, or set chart to that address", chosen.Version, withoutSecrets(address.String()), err)
	}
	if isRelative := link.Scheme == "" && link.Host == ""; isRelative && link.RawQuery == "" {
		address.RawQuery = c.repo.RawQuery // a token for the whole repository
	}
	if git.IsAddress(chosen.URLs[0]) {
		chart, err := newGitChart(chosen.URLs[0], "", access{ca: c.access.ca}, Spec{})
		return artifact{inGit: chart}, err
	}
	if address.Scheme == "oci" {
		chart, err := c.inRegistry(address)
		if err != nil {
			return artifact{}, err
		}
		want.version, _ = parseVersion(chosen.Version, false) // choose has parsed it
		return chart.download(ctx, f, want)
	}
	return f.downloadArchive(ctx, address, c.access, "sha256:"+strings.TrimPrefix(chosen.Digest, "sha256:"), want)
}

// inRegistry follows an index entry that points into a registry. On the index's own host, that speaks as the index does.
func (c indexedChart) inRegistry(address *url.URL) (ociChart, error) {
	if strings.EqualFold(address.Host, c.repo.Host) && !needsPlugin(c.repo) {
		return newOCIChart(address, "", c.repo.Scheme == "http", c.access)
	}
	return newOCIChart(address, "", c.plainHTTP, access{ca: c.access.ca})
}

// downloadArchive skips the download if the cache has the content with this digest. Like Helm, it doesn't hold the
// download to the digest, which is stale in many hand-made indexes.
func (f *Fetcher) downloadArchive(ctx context.Context, address *url.URL, with access, digest string, want request) (artifact, error) {
	result := artifact{name: path.Base(address.Path)}
	if !want.fresh {
		result.archive, result.cached = f.cache.blob(digest)
	}
	var err error
	if !result.cached {
		if result.archive, err = f.download(ctx, address, with, archiveHeader, MaxChartSize); err != nil {
			return artifact{}, err
		}
	}
	if want.verify() {
		signature := *address
		signature.Path += ".prov"
		if signature.RawPath != "" {
			signature.RawPath += ".prov"
		}
		if result.provenance, err = f.download(ctx, &signature, with, archiveHeader, maxMetadataSize); err != nil {
			return artifact{}, fmt.Errorf("getting its provenance: %w", err)
		}
	}
	return result, nil
}

// Some servers label a .tgz as gzip-encoded, and net/http would then unzip it.
var archiveHeader = http.Header{"Accept": {"application/gzip,application/octet-stream,*/*"}, "Accept-Encoding": {"identity"}}

// File downloads a file that is no chart, once, with the same retries.
func (f *Fetcher) File(ctx context.Context, address *url.URL, limit int64) ([]byte, error) {
	return f.download(ctx, address, access{}, http.Header{}, limit)
}

// download gets an address once.
func (f *Fetcher) download(ctx context.Context, address *url.URL, with access, header http.Header, limit int64) (data []byte, err error) {
	if needsPlugin(address) {
		data, err = f.throughPlugin(ctx, address, with, limit)
	} else {
		data, err = f.overHTTP(ctx, address, with, header, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("getting %s: %w", withoutSecrets(address.String()), err)
	}
	return data, nil
}

// overHTTP takes any status but 200 for an error.
func (f *Fetcher) overHTTP(ctx context.Context, address *url.URL, with access, header http.Header, limit int64) ([]byte, error) {
	client, err := f.client(ctx, with)
	if err != nil {
		return nil, err
	}
	return f.transfer(ctx, keyOf(address.String(), with, header), func() ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, err
		}
		request.Header = header.Clone()
		request.Header.Set("User-Agent", userAgent)
		if with.hasLogin() && within(with.origin, address) {
			request.SetBasicAuth(with.username, with.password)
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
			return nil, statusError{code: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
		}
		return readAtMost(response.Body, response.ContentLength, limit)
	})
}

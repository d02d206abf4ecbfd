package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	oras "oras.land/oras-go/v2/registry"
	orasremote "oras.land/oras-go/v2/registry/remote"
)

const (
	chartConfigType      = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayerType = "application/tar+gzip"
	provenanceLayerType  = "application/vnd.cncf.helm.chart.provenance.v1.prov"

	maxTags = 100_000
)

// ociChart is a chart in a registry. Its reference may lack a tag or digest.
type ociChart struct {
	reference oras.Reference
	plainHTTP bool
	access    access
}

// A tag cannot hold a plus sign, so Helm writes an underscore.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }
func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func newOCIChart(address *url.URL, name string, plainHTTP bool, with access) (ociChart, error) {
	reference, err := oras.ParseReference(tagOf(path.Join(address.Host, address.Path, name)))
	if err != nil {
		return ociChart{}, fmt.Errorf("it is not of the form oci://host/path[:tag][@digest]: %w", err)
	}
	return ociAt(reference, plainHTTP, with), nil
}

// ociAt makes the registry of a reference the host that some credentials are for.
func ociAt(reference oras.Reference, plainHTTP bool, with access) ociChart {
	endpoint := &url.URL{Scheme: "https", Host: reference.Host()}
	if plainHTTP {
		endpoint.Scheme = "http"
	}
	with.origin = originOf(endpoint)
	return ociChart{reference: reference, plainHTTP: plainHTTP, access: with}
}

func (c ociChart) origin() string { return c.access.origin }

func (c ociChart) pin(want version) string {
	target := c.reference.Reference
	if target == "" {
		target = tagOf(want.text)
	}
	if !isImmutable(c) && !isExact(versionOf(target)) {
		return ""
	}
	return keyOf("oci", c.reference.Registry, c.reference.Repository, target)
}

func (c ociChart) download(ctx context.Context, f *Fetcher, want request) (artifact, error) {
	host, err := f.registry(ctx, c)
	if err != nil {
		return artifact{}, err
	}
	p := puller{
		Fetcher:    f,
		key:        keyOf(c.reference.Repository, c.access),
		repository: &orasremote.Repository{Client: host.client, Reference: c.reference, PlainHTTP: c.plainHTTP},
	}
	result, err := p.pull(ctx, c.reference.Reference, want)
	if err != nil {
		return artifact{}, fmt.Errorf("pulling oci://%s: %w", c.reference, host.explain(err))
	}
	return result, nil
}

// puller reads one repository of a registry.
type puller struct {
	*Fetcher
	key        string
	repository *orasremote.Repository
}

func (p puller) pull(ctx context.Context, target string, want request) (artifact, error) {
	manifest, err := p.resolve(ctx, target, want.version)
	if err != nil {
		return artifact{}, err
	}
	if manifest.Config.MediaType != chartConfigType {
		return artifact{}, errors.New("it is not a Helm chart")
	}
	result := artifact{name: path.Base(p.repository.Reference.Repository)}
	if result.archive, err = p.layer(ctx, manifest, MaxChartSize, chartLayerType, legacyChartLayerType); err != nil {
		return artifact{}, err
	}
	if want.verify() {
		if result.provenance, err = p.layer(ctx, manifest, maxMetadataSize, provenanceLayerType); err != nil {
			return artifact{}, fmt.Errorf("getting its provenance: %w", err)
		}
	}
	return result, nil
}

func (p puller) resolve(ctx context.Context, target string, want version) (ocispec.Manifest, error) {
	if target != "" {
		return p.manifest(ctx, target)
	}
	if isVersion(want.text) {
		// If there is no such tag, the list may have it with or without a leading v, or a match for 1.2, or show what there is.
		if manifest, err := p.manifest(ctx, tagOf(want.text)); !hasStatus(err, http.StatusNotFound) {
			return manifest, err
		}
	}
	releases, err := p.tags(ctx)
	if err != nil {
		return ocispec.Manifest{}, fmt.Errorf("listing its versions: %w", err)
	}
	chosen, err := want.choose(releases)
	if err != nil {
		return ocispec.Manifest{}, err
	}
	return p.manifest(ctx, tagOf(chosen.Version))
}

func (p puller) tags(ctx context.Context) ([]release, error) {
	return p.tagLists.Try(ctx, p.key, func() (releases []release, err error) {
		err = p.retry(ctx, func() error {
			releases = nil
			seen := 0
			return p.repository.Tags(ctx, "", func(tags []string) error {
				if seen += max(len(tags), 1); seen > maxTags {
					return fmt.Errorf("it has more than the limit of %d tags: set an exact version", maxTags)
				}
				for _, tag := range tags {
					if isStrict(versionOf(tag)) {
						releases = append(releases, release{Version: versionOf(tag)})
					}
				}
				return nil
			})
		})
		return releases, err
	})
}

// manifest returns the manifest at a tag or digest, looking inside an image index as Helm does.
func (p puller) manifest(ctx context.Context, target string) (ocispec.Manifest, error) {
	var document struct {
		ocispec.Manifest
		Manifests []ocispec.Descriptor `json:"manifests"`
	}
	if err := p.readManifest(ctx, target, &document); err != nil {
		return ocispec.Manifest{}, err
	}
	for _, entry := range document.Manifests {
		var inner ocispec.Manifest
		if err := p.readManifest(ctx, entry.Digest.String(), &inner); err != nil || inner.Config.MediaType == chartConfigType {
			return inner, err
		}
	}
	return document.Manifest, nil
}

func (p puller) readManifest(ctx context.Context, target string, into any) error {
	data, err := p.transfer(ctx, keyOf(p.key, "manifest", target), func() ([]byte, error) {
		descriptor, body, err := p.repository.FetchReference(ctx, target)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		if descriptor.Size > maxMetadataSize {
			return nil, fmt.Errorf("its manifest is %w", tooLarge(maxMetadataSize))
		}
		return content.ReadAll(body, descriptor)
	})
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("reading its manifest: %w", err)
	}
	return nil
}

func (p puller) layer(ctx context.Context, manifest ocispec.Manifest, limit int64, types ...string) ([]byte, error) {
	i := slices.IndexFunc(manifest.Layers, func(l ocispec.Descriptor) bool { return slices.Contains(types, l.MediaType) })
	if i < 0 {
		return nil, fmt.Errorf("it has no layer of type %s", types[0])
	}
	layer := manifest.Layers[i]
	if layer.Size > limit {
		return nil, fmt.Errorf("it is %w", tooLarge(limit))
	}
	if data, ok := p.cache.blob(layer.Digest.String()); ok {
		return data, nil
	}
	return p.transfer(ctx, keyOf(p.key, "layer", layer.Digest), func() ([]byte, error) {
		return content.FetchAll(ctx, p.repository.Blobs(), layer)
	})
}

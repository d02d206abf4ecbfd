// Package fetch gets the chart of a release: from its source, or made of the files of a Manifests.
package fetch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

// Fetcher gets each chart, and builds each kustomization, once. It is safe for concurrent use.
type Fetcher struct {
	*source.Fetcher
	// builds holds what each kustomization's folder builds.
	builds memo.Map[string, []byte]
}

// New returns a Fetcher that uses the cache and the Helm settings that the environment names.
func New() *Fetcher { return &Fetcher{Fetcher: source.NewFetcher()} }

// Ref names the chart of a release.
type Ref struct {
	Via *Fetcher
	source.Spec
	// Manifests, if set, takes the place of Spec.
	Manifests *Manifests
	// Digest is that of the content which the run has settled on. It is empty until Check has done so.
	Digest string
	// Unknown says that it is not known yet which chart is meant, and UnknownAccess how to log in for it.
	Unknown, UnknownAccess bool
	// Err is why a file that the chart needs, such as its keyring, can't be read.
	Err error
}

// Get returns the chart, or nil if it takes an input that is not known yet.
func (r Ref) Get(ctx context.Context) (*source.Chart, error) {
	if r.Digest != "" {
		return r.Confirm(ctx, r.Digest)
	}
	return r.get(ctx, func() (*source.Chart, error) { return r.Via.Fetch(ctx, r.Spec) })
}

// Confirm is like Get, but asks the chart's source unless the cache has the content with a given digest.
func (r Ref) Confirm(ctx context.Context, digest string) (*source.Chart, error) {
	return r.get(ctx, func() (*source.Chart, error) { return r.Via.Confirm(ctx, r.Spec, digest) })
}

func (r Ref) get(ctx context.Context, fromSource func() (*source.Chart, error)) (*source.Chart, error) {
	switch {
	case r.Unknown:
		return nil, nil
	case r.Err != nil:
		return nil, r.Err
	case r.Manifests != nil:
		return r.Via.literal(ctx, *r.Manifests)
	}
	chart, err := fromSource()
	if err != nil && r.UnknownAccess {
		return nil, nil
	}
	return chart, err
}

// Manifests are the plain files and the kustomization of a release that has no templates. All that may be secret or
// unknown is in its values, so that the probes of a chart work on it too.
type Manifests struct {
	Files map[string][]byte
	// Kustomize is a folder, or empty. Timeout bounds its build.
	Kustomize string
	Timeout   time.Duration
}

func (f *Fetcher) literal(ctx context.Context, m Manifests) (*source.Chart, error) {
	files := map[string][]byte{}
	maps.Copy(files, m.Files)
	if m.Kustomize != "" {
		text, err := f.builds.Try(m.Kustomize, func() ([]byte, error) { return m.build(ctx) })
		if err != nil {
			return nil, err
		}
		files["kustomize"] = text
	}
	return source.Literal(files), nil
}

func (m Manifests) build(ctx context.Context) ([]byte, error) {
	// Kustomize would take some relative paths for the addresses of repositories.
	folder, err := filepath.Abs(m.Kustomize)
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("kustomize must be a local folder with a kustomization file, and %s is no folder", redact.AddressWithoutLogin(m.Kustomize))
	}
	text, err := render.Kustomize(ctx, folder, m.Timeout)
	if err != nil {
		return nil, fmt.Errorf("building the kustomization in %s: %w", m.Kustomize, err)
	}
	return text, nil
}

package fetch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
)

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
		build, _ := f.builds.LoadOrStore(m.Kustomize, sync.OnceValues(func() ([]byte, error) { return m.build(ctx) }))
		text, err := build.(func() ([]byte, error))()
		if err != nil {
			return nil, err
		}
		files["kustomize"] = text
	}
	return source.Literal(files), nil
}

// Login matches the user and the password in an address.
var Login = regexp.MustCompile(`://[^/]*@`)

func (m Manifests) build(ctx context.Context) ([]byte, error) {
	// Kustomize would take some relative paths for the addresses of repositories.
	folder, err := filepath.Abs(m.Kustomize)
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("kustomize must be a local folder with a kustomization file, and %s is no folder", Login.ReplaceAllString(m.Kustomize, "://"))
	}
	text, err := render.Kustomize(ctx, folder, m.Timeout)
	if err != nil {
		return nil, fmt.Errorf("building the kustomization in %s: %w", m.Kustomize, err)
	}
	return text, nil
}

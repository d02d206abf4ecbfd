package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helmchain/pulumi-helmchain/provider/internal/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/engine/engines"

	"github.com/ProtonMail/go-crypto/openpgp"
)

// request is what a chart must satisfy, wherever it comes from.
type request struct {
	helm    engine.Version
	version version
	keyring openpgp.EntityList // nil unless the chart is to be verified
}

func (r request) verify() bool { return r.keyring != nil }

// artifact is a packaged chart.
type artifact struct {
	name       string // what its provenance must call it
	archive    []byte
	provenance []byte // only when it is to be verified
	listed     bool   // it was chosen from a repository's index
}

// remote is a place on the network that holds a chart.
type remote interface {
	// pin names the content that want selects, or is empty if that may change.
	pin(want version) string
	download(ctx context.Context, f *Fetcher, want request) (artifact, error)
}

func (f *Fetcher) open(ctx context.Context, from location, want request) (*engine.Chart, error) {
	if from.remote == nil {
		return f.openLocal(ctx, from.path, want)
	}
	pin := from.remote.pin(want.version)
	if cached, ok := f.cache.pinned(pin); ok {
		// If the cached copy won't do, as when it lacks a signature, the source has the last word.
		if chart, err := f.accept(ctx, cached, want); err == nil {
			return chart, nil
		}
	}
	fetched, err := from.remote.download(ctx, f, want)
	if err != nil {
		return nil, err
	}
	chart, err := f.accept(ctx, fetched, want)
	if err != nil {
		return nil, err
	}
	f.cache.store(pin, fetched)
	return chart, nil
}

func (f *Fetcher) openLocal(ctx context.Context, path string, want request) (*engine.Chart, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if want.verify() {
			return nil, errors.New("a folder cannot be verified: use a signed archive, or turn verify off")
		}
		chart, err := loadFolder(engines.Of(want.helm), path)
		if err != nil {
			return nil, err
		}
		return chart, want.version.check(chart.Metadata.Version)
	}
	local := artifact{name: filepath.Base(path)}
	if local.archive, err = readFile(path, MaxChartSize); err != nil {
		return nil, err
	}
	if want.verify() {
		if local.provenance, err = readFile(path+".prov", maxMetadataSize); err != nil {
			return nil, fmt.Errorf("reading its provenance: %w", err)
		}
	}
	return f.accept(ctx, local, want)
}

// accept loads an artifact if it satisfies want.
func (f *Fetcher) accept(ctx context.Context, a artifact, want request) (*engine.Chart, error) {
	chart, err := f.archives.get(ctx, keyOf(want.helm, digestOf(a.archive)), func() (*engine.Chart, error) {
		return loadArchive(engines.Of(want.helm), bytes.NewReader(a.archive), newBudget())
	})
	if err != nil {
		return nil, err
	}
	if want.verify() {
		if err := verify(a, chart.Metadata.Version, want.keyring); err != nil {
			return nil, fmt.Errorf("verifying it: %w", err)
		}
	}
	// As in Helm, an index decides which version an archive is. It is not signed, so it can't for a chart that is to be verified.
	if a.listed && !want.verify() {
		return chart, nil
	}
	return chart, want.version.check(chart.Metadata.Version)
}

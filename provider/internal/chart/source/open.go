package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"

	"github.com/ProtonMail/go-crypto/openpgp"
)

// request is what a chart must satisfy, wherever it comes from.
type request struct {
	helm    engine.Version
	version version
	keyring openpgp.EntityList // nil unless the chart is to be verified
	// fresh and commits are as in Spec.
	fresh   bool
	commits []Commit
	// downloads is told of each remote chart that is opened.
	downloads *downloads
}

func (r request) verify() bool { return r.keyring != nil }

// artifact is a packaged chart.
type artifact struct {
	name       string // what its provenance must call it
	archive    []byte
	provenance []byte // only when it is to be verified
	listed     bool   // it was chosen from a repository's index
	cached     bool   // it came from the cache, and the source may have another by now
	// inGit takes the place of all that, if an index points into a git repository.
	inGit *gitChart
}

// remote is a place on the network that holds a chart.
type remote interface {
	// pin names the content that want selects, or is empty if that is meant to change.
	pin(want version) string
	// origin is its scheme, host and port.
	origin() string
	download(ctx context.Context, f *Fetcher, want request) (artifact, error)
}

// open returns a chart with the place that it was read from, which is nowhere for a download.
func (f *Fetcher) open(ctx context.Context, from location, want request) (*engine.Chart, place, error) {
	switch {
	case from.git != nil:
		return f.openGit(ctx, from.git, want)
	case from.remote != nil:
		return f.openRemote(ctx, from.remote, want)
	}
	chart, err := f.openPlace(ctx, from.place, want)
	if err == nil {
		want.downloads.addFrom(from.place, chart)
	}
	return chart, from.place, err
}

func (f *Fetcher) openRemote(ctx context.Context, from remote, want request) (*engine.Chart, place, error) {
	pin := from.pin(want.version)
	if cached, ok := f.cache.pinned(pin); ok && !want.fresh {
		// If the cached copy won't do, as when it lacks a signature, the source has the last word.
		if chart, err := f.accept(ctx, cached, want); err == nil {
			want.downloads.add(chart, !isImmutable(from))
			return chart, place{}, nil
		}
	}
	fetched, err := f.ask(ctx, from, want)
	if err != nil {
		return nil, place{}, err
	}
	if fetched.inGit != nil {
		return f.openGit(ctx, fetched.inGit, want)
	}
	chart, err := f.accept(ctx, fetched, want)
	if err != nil {
		return nil, place{}, err
	}
	f.cache.store(pin, fetched)
	want.downloads.add(chart, fetched.cached)
	return chart, place{}, nil
}

// ask downloads a chart. Where the cache can stand in, a host that is down is waited for only once.
func (f *Fetcher) ask(ctx context.Context, from remote, want request) (artifact, error) {
	if failure, isDown := f.down.Load(from.origin()); isDown && want.fresh {
		return artifact{}, failure.(error)
	}
	fetched, err := from.download(ctx, f, want)
	if transient(err) && ctx.Err() == nil {
		f.down.Store(from.origin(), err)
	}
	return fetched, err
}

// isImmutable reports a chart that is named by its digest.
func isImmutable(from remote) bool {
	chart, isOCI := from.(ociChart)
	return isOCI && chart.reference.ValidateReferenceAsDigest() == nil
}

func (f *Fetcher) openPlace(ctx context.Context, from place, want request) (*engine.Chart, error) {
	info, err := from.stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if want.verify() {
			return nil, errors.New("a folder cannot be verified: use a signed archive, or turn verify off")
		}
		chart, err := loadFolder(want.helm, from)
		if err != nil {
			return nil, err
		}
		return chart, want.version.check(chart.Metadata.Version)
	}
	local := artifact{name: filepath.Base(from.path)}
	if local.archive, err = from.read(MaxChartSize); err != nil {
		return nil, err
	}
	if want.verify() {
		signature := place{from.in, from.path + ".prov"}
		if local.provenance, err = signature.read(maxMetadataSize); err != nil {
			return nil, fmt.Errorf("reading its provenance: %w", err)
		}
	}
	return f.accept(ctx, local, want)
}

// accept loads an artifact if it satisfies want.
func (f *Fetcher) accept(ctx context.Context, a artifact, want request) (*engine.Chart, error) {
	chart, err := f.archives.Try(ctx, keyOf(want.helm, digestOf(a.archive)), func() (*engine.Chart, error) {
		return loadArchive(engines.Of(want.helm), bytes.NewReader(a.archive), newBudget(want.helm))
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

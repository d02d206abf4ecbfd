package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/engine"

	"golang.org/x/sync/errgroup"
)

// checkDependencies goes by name alone and ignores conditions, as `helm install` does.
func checkDependencies(root *engine.Chart) error {
	var missing []string
	for _, dependency := range root.Metadata.Dependencies {
		named := func(l *engine.Chart) bool { return l.Name() == dependency.Name }
		if !slices.ContainsFunc(root.Subcharts, named) && !slices.Contains(missing, dependency.Name) {
			missing = append(missing, dependency.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("dependencies are in Chart.yaml but missing from charts/: %s: set dependencyUpdate, or run `helm dependency build`",
			strings.Join(missing, ", "))
	}
	return nil
}

// completeDependencies returns root with a sub-chart for each declared dependency. It works in memory only.
func (f *Fetcher) completeDependencies(ctx context.Context, root *engine.Chart, from location, spec Spec) (*engine.Chart, error) {
	declared := root.Metadata.Dependencies
	chosen, failures := make([]*engine.Chart, len(declared)), make([]error, len(declared))
	var group errgroup.Group
	group.SetLimit(8)
	for i, dependency := range declared {
		group.Go(func() (err error) {
			if chosen[i], err = f.dependency(ctx, root, dependency, from, spec); err != nil {
				failures[i] = fmt.Errorf("dependency %s: %w", dependency.Name, err)
			}
			return failures[i]
		})
	}
	if group.Wait() != nil {
		return nil, errors.Join(failures...)
	}
	complete := *root
	complete.Subcharts = nil
	for _, held := range root.Subcharts {
		if !slices.ContainsFunc(declared, func(d *engine.Dependency) bool { return d.Name == held.Name() }) {
			complete.Subcharts = append(complete.Subcharts, held)
		}
	}
	for _, subchart := range chosen {
		sameRelease := func(l *engine.Chart) bool {
			return l.Name() == subchart.Name() && l.Metadata.Version == subchart.Metadata.Version
		}
		if !slices.ContainsFunc(complete.Subcharts, sameRelease) {
			complete.Subcharts = append(complete.Subcharts, subchart)
		}
	}
	return &complete, nil
}

func (f *Fetcher) dependency(ctx context.Context, root *engine.Chart, dependency *engine.Dependency, from location, spec Spec) (*engine.Chart, error) {
	want, err := parseVersion(dependency.Version, false)
	if err != nil {
		return nil, err
	}
	// A folder next door is read afresh, since a copy in charts/ would hide edits to it.
	path, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	if info, err := os.Stat(from.path); isLocal && err == nil && info.IsDir() {
		if !filepath.IsAbs(path) {
			path = filepath.Join(from.path, path)
		}
		return f.openLocal(ctx, path, request{helm: spec.Helm, version: want})
	}
	for _, held := range root.Subcharts {
		if held.Name() == dependency.Name && want.check(held.Metadata.Version) == nil {
			return held, nil
		}
	}
	if isLocal || dependency.Repository == "" {
		return nil, errors.New("charts/ has no matching version of it, and it names no repository to fetch it from")
	}
	source, err := f.locateDependency(dependency, spec)
	if err != nil {
		return nil, err
	}
	return f.open(ctx, source, request{helm: spec.Helm, version: locked(root.Lock, dependency, want)})
}

func (f *Fetcher) locateDependency(dependency *engine.Dependency, spec Spec) (location, error) {
	for _, prefix := range []string{"@", "alias:"} {
		if name, ok := strings.CutPrefix(dependency.Repository, prefix); ok {
			known, err := f.repositoryNamed(name)
			if err != nil {
				return location{}, err
			}
			return f.inRepository(known, dependency.Name, false, spec)
		}
	}
	if spec.Repo == "" {
		spec.Repo = spec.Chart // the host that the credentials are for
	}
	return f.atAddress(dependency.Repository, dependency.Name, false, spec)
}

// locked narrows want to the version in Chart.lock, unless the lock is out of date.
func locked(lock *engine.Lock, dependency *engine.Dependency, want version) version {
	if lock == nil {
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

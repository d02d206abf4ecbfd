package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// files maps slash-separated paths in the checkout to their contents.
type files map[string][]byte

// sdkDir is wholly generated, so any other file in it is a leftover, unless it matches foreign.
const sdkDir = "sdk"

// foreign matches the Go module's files, which `go mod tidy` keeps, and what pip and npm leave behind.
var foreign = []string{"go.mod", "go.sum", "build", "*.egg-info", "__pycache__", "bin", "node_modules", "package-lock.json"}

func (f files) add(dir string, more map[string][]byte) {
	for name, content := range more {
		f[path.Join(dir, name)] = content
	}
}

// stale lists the files under root that are missing, different or left over.
func (f files) stale(root string) ([]string, error) {
	checkout := os.DirFS(root)
	var stale []string
	for name, want := range f {
		have, err := fs.ReadFile(checkout, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || !bytes.Equal(have, want) {
			stale = append(stale, name)
		}
	}
	err := fs.WalkDir(checkout, sdkDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		_, generated := f[name]
		switch ignored := isForeign(entry.Name()); {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && !generated && !entry.IsDir():
			stale = append(stale, name)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.Sort(stale)
	return stale, nil
}

func isForeign(name string) bool {
	return slices.ContainsFunc(foreign, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The patterns are literals.
		return matched
	})
}

// update writes the named files, and removes those of them that are no longer generated.
func (f files) update(root string, names []string) error {
	var errs []error
	for _, name := range names {
		target := filepath.Join(root, filepath.FromSlash(name))
		if content, ok := f[name]; ok {
			errs = append(errs, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644))
		} else {
			errs = append(errs, os.Remove(target))
		}
	}
	return errors.Join(errs...)
}

package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	// maxLinks is how many links one path may lead through, as on Linux.
	maxLinks = 40
	// maxListing bounds the object of one folder or link.
	maxListing = 16 << 20
)

var (
	// ErrOutside is the failure of a path or a link that is absolute, or has too many "..".
	ErrOutside   = errors.New("it leads out of the git repository, and nothing outside that is read")
	errLoop      = errors.New("it leads through too many links")
	errSubmodule = errors.New("it is a git submodule, which is not fetched: use that repository's own address, or list it in .helmignore")
	errLFS       = errors.New("it is stored in Git LFS, which is not fetched: use a clone, or list it in .helmignore")

	lfsPointer = []byte("version https://git-lfs.github.com/spec/v1\n")
)

// Tree is the files of a commit, by their paths from the top of the repository. Its methods are as in package os, but
// that no path or link leads out of it. It reads only what it is asked for, and is safe for concurrent use.
type Tree struct {
	mu              sync.Mutex
	sizes, contents *catFile
	top             entry
	folders         *Folders
	damaged         bool
}

// Open reads a commit from a folder that Fetch has filled.
func Open(ctx context.Context, folder, commit string, known *Folders) (_ *Tree, err error) {
	t := &Tree{folders: known}
	if t.sizes, err = startCatFile(ctx, folder, "--batch-check"); err != nil {
		return nil, err
	}
	if t.contents, err = startCatFile(ctx, folder, "--batch"); err != nil {
		t.sizes.close()
		return nil, err
	}
	top, err := t.sizes.ask(commit + "^{tree}")
	t.top = entry{name: ".", mode: fs.ModeDir, object: top}
	if err == nil {
		// Once both processes have opened the pack, they can go on after the cache has deleted it.
		_, err = t.readSmall(t.top)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close ends the tree's processes.
func (t *Tree) Close() {
	t.sizes.close()
	t.contents.close()
}

// Damage is an error if some object could not be read.
func (t *Tree) Damage() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.damaged {
		return errDamaged
	}
	return nil
}

// Stat follows a link.
func (t *Tree) Stat(path string) (fs.FileInfo, error) { return at(t, path, true, t.sized) }

// Lstat describes a link itself.
func (t *Tree) Lstat(path string) (fs.FileInfo, error) { return at(t, path, false, t.sized) }

// Names lists a folder in order.
func (t *Tree) Names(path string) ([]string, error) {
	entries, err := at(t, path, true, t.list)
	return slices.Sorted(maps.Keys(entries)), err
}

// ReadFile returns a file as it was committed. The caller checks its size first.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	return at(t, path, true, func(file entry) ([]byte, error) {
		data, err := t.contents.read(file.id)
		if bytes.HasPrefix(data, lfsPointer) {
			return nil, errLFS
		}
		return data, err
	})
}

// at reads something of the entry at a path.
func at[T any](t *Tree, path string, follow bool, read func(entry) (T, error)) (result T, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found, err := t.find(path, follow)
	if err == nil {
		result, err = read(found)
	}
	if err != nil {
		t.damaged = t.damaged || errors.Is(err, errDamaged)
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// find walks a path as a kernel would. follow is for a link at its end.
func (t *Tree) find(path string, follow bool) (entry, error) {
	if filepath.IsAbs(path) {
		return entry{}, ErrOutside
	}
	trail := []entry{t.top}
	rest := strings.Split(filepath.ToSlash(path), "/")
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		switch {
		case name == "" || name == ".":
			continue
		case name == ".." && len(trail) == 1:
			return entry{}, ErrOutside
		case name == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		entries, err := t.list(trail[len(trail)-1])
		if err != nil {
			return entry{}, err
		}
		next, exists := entries[name]
		if !exists {
			return entry{}, fs.ErrNotExist
		}
		if leadsOn := follow || len(rest) > 0; next.mode != fs.ModeSymlink || !leadsOn {
			trail = append(trail, next)
			continue
		}
		target, err := t.readSmall(next)
		switch links++; {
		case err != nil:
			return entry{}, err
		case links > maxLinks:
			return entry{}, errLoop
		case bytes.HasPrefix(target, []byte("/")):
			return entry{}, ErrOutside
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return trail[len(trail)-1], nil
}

func (t *Tree) sized(e entry) (_ fs.FileInfo, err error) {
	if !e.IsDir() {
		e.object, err = t.sizes.ask(e.id)
	}
	return e, err
}

func (t *Tree) readSmall(e entry) ([]byte, error) {
	found, err := t.sizes.ask(e.id)
	if err != nil {
		return nil, err
	}
	if found.size > maxListing {
		return nil, fmt.Errorf("git's record of %s is larger than the limit of %d MiB", e.name, maxListing>>20)
	}
	return t.contents.read(e.id)
}

func (t *Tree) list(folder entry) (map[string]entry, error) {
	switch {
	case folder.isSubmodule:
		return nil, errSubmodule
	case !folder.IsDir():
		return nil, fs.ErrNotExist
	}
	if entries, isKnown := t.folders.byID.Load(folder.id); isKnown {
		return entries.(map[string]entry), nil
	}
	data, err := t.readSmall(folder)
	if err != nil {
		return nil, err
	}
	entries, err := decodeFolder(data, folder.id)
	if err == nil {
		t.folders.byID.Store(folder.id, entries)
	}
	return entries, err
}

package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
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
	// folders holds the entries of those that have been read, by ID and name.
	folders map[string]map[string]entry
	damaged bool
}

// Open reads a commit from a folder that Fetch has filled.
func Open(ctx context.Context, folder, commit string) (_ *Tree, err error) {
	t := &Tree{folders: map[string]map[string]entry{}}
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
		_, err = t.list(t.top)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close ends the tree's processes, and reports whether an object could not be read.
func (t *Tree) Close() (damaged bool) {
	t.sizes.close()
	t.contents.close()
	return t.damaged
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
	case t.folders[folder.id] != nil:
		return t.folders[folder.id], nil
	}
	data, err := t.readSmall(folder)
	if err != nil {
		return nil, err
	}
	t.folders[folder.id], err = parseFolder(data, len(folder.id)/2)
	return t.folders[folder.id], err
}

// parseFolder reads a tree object, in which each entry is a mode, a space, a name, a zero and the bytes of an ID.
func parseFolder(data []byte, idSize int) (map[string]entry, error) {
	entries := map[string]entry{}
	for len(data) > 0 {
		heading, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(heading), " ")
		isPath := strings.Contains(name, "/") || slices.Contains([]string{"", ".", ".."}, name)
		if isPath || len(rest) < idSize {
			return nil, fmt.Errorf("it has an entry %q, which git would not check out", name)
		}
		e := entry{name: name, object: object{id: hex.EncodeToString(rest[:idSize])}}
		switch strings.TrimLeft(mode, "0") {
		case "40000":
			e.mode = fs.ModeDir
		case "160000":
			e.mode = fs.ModeDir
			e.isSubmodule = true
		case "120000":
			e.mode = fs.ModeSymlink
		}
		entries[name] = e
		data = rest[idSize:]
	}
	return entries, nil
}

// entry is a file, a folder or a link.
type entry struct {
	object
	name        string
	mode        fs.FileMode
	isSubmodule bool
}

func (e entry) Name() string       { return e.name }
func (e entry) Size() int64        { return e.size }
func (e entry) Mode() fs.FileMode  { return e.mode }
func (e entry) IsDir() bool        { return e.mode.IsDir() }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) Sys() any           { return nil }

package git

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v6/plumbing"
	"github.com/go-git/go-git/v6/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v6/plumbing/object"
)

// Folders holds the entries of those that have been read. An ID names a content, so any Trees may share it. The zero
// value is ready to use.
type Folders struct{ byID sync.Map }

// decodeFolder returns the entries of a tree object by name.
func decodeFolder(data []byte, id string) (map[string]entry, error) {
	encoded := &storedFolder{id: plumbing.NewHash(id)}
	encoded.SetType(plumbing.TreeObject)
	_, _ = encoded.Write(data) // It writes to memory.
	var tree gitobject.Tree
	if err := tree.Decode(encoded); err != nil {
		return nil, fmt.Errorf("it is a folder that git would not check out: %w", err)
	}
	entries := make(map[string]entry, len(tree.Entries))
	for _, listed := range tree.Entries {
		if strings.Contains(listed.Name, "/") || slices.Contains([]string{".", ".."}, listed.Name) {
			return nil, fmt.Errorf("it has an entry %q, which git would not check out", listed.Name)
		}
		entries[listed.Name] = entry{
			object: object{id: listed.Hash.String()}, name: listed.Name, mode: modes[listed.Mode], isSubmodule: listed.Mode == filemode.Submodule,
		}
	}
	return entries, nil
}

var modes = map[filemode.FileMode]fs.FileMode{filemode.Dir: fs.ModeDir, filemode.Submodule: fs.ModeDir, filemode.Symlink: fs.ModeSymlink}

// storedFolder has its ID, whose length tells the decoder that of the IDs inside it.
type storedFolder struct {
	plumbing.MemoryObject
	id plumbing.Hash
}

func (f *storedFolder) Hash() plumbing.Hash { return f.id }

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

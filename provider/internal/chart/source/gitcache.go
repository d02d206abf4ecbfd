package source

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/dirsize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// The cache keeps a bare repository for each commit. Like a file it appears by rename, and is never written to again.
const (
	commitsKind   = "commits"
	partialPrefix = ".partial-"
	// abandonedAfter is the age at which a partial repository must be that of a process which was killed.
	abandonedAfter = 24 * time.Hour
)

// commit opens a cached commit, or returns nil.
func (c cache) commit(ctx context.Context, repository, id string, known *git.Folders) *checkout {
	folder, ok := c.path(commitsKind, keyOf(repository, id))
	if !ok || !git.IsCommit(id) || !onDisk(folder).isFolder() {
		return nil
	}
	_ = os.Chtimes(folder, time.Time{}, time.Now()) // for trim
	tree, err := git.Open(ctx, folder, id, known)
	if err != nil {
		return nil
	}
	return &checkout{Tree: tree, id: id, folder: folder}
}

// fetchCommit opens a commit, and first fetches it unless it is cached.
func (c cache) fetchCommit(ctx context.Context, remote git.Remote, id string, limit int64, known *git.Folders) (*checkout, error) {
	if cached := c.commit(ctx, remote.URL, id, known); cached != nil {
		return cached, nil
	}
	partial, err := c.newPartial()
	if err != nil {
		return nil, err
	}
	if err := remote.Fetch(ctx, partial, id, limit); err != nil {
		_ = os.RemoveAll(partial)
		return nil, err
	}
	defer c.grew(dirsize.Of(partial))
	opened := &checkout{id: id, folder: partial, isTemporary: true}
	if folder, ok := c.path(commitsKind, keyOf(remote.URL, id)); ok && moveIn(ctx, partial, folder, id) {
		opened.folder = folder
		opened.isTemporary = false
	}
	if opened.Tree, err = git.Open(ctx, opened.folder, id, known); err != nil {
		_ = os.RemoveAll(partial)
		return nil, err
	}
	return opened, nil
}

// moveIn gives a repository its place in the cache, unless another process has put a sound one there.
func moveIn(ctx context.Context, partial, folder, id string) bool {
	if os.Rename(partial, folder) == nil {
		return true
	}
	if tree, err := git.Open(ctx, folder, id, new(git.Folders)); err == nil {
		tree.Close()
		return false
	}
	return ctx.Err() == nil && os.RemoveAll(folder) == nil && os.Rename(partial, folder) == nil
}

// newPartial makes a folder to fetch into, which is outside the cache if that can't be written to.
func (c cache) newPartial() (string, error) {
	parent := filepath.Join(c.dir, commitsKind)
	if c.dir != "" && os.MkdirAll(parent, 0o700) == nil {
		if partial, err := os.MkdirTemp(parent, partialPrefix); err == nil {
			return partial, nil
		}
	}
	return os.MkdirTemp("", "helmchain-git-")
}

// sweep deletes what killed processes had fetched.
func (c cache) sweep() {
	partials, _ := filepath.Glob(filepath.Join(c.dir, commitsKind, partialPrefix+"*"))
	for _, partial := range partials {
		if info, err := os.Stat(partial); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(partial)
		}
	}
}

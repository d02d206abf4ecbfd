package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// checkout is the files of a commit, open for the length of one Fetch.
type checkout struct {
	*git.Tree
	// ref is as in Commit, and id is the commit.
	ref, id string
	// unconfirmed, if set, is why the ref could not be looked up, so that the commit is the last one seen.
	unconfirmed error
	// folder is the bare repository. It is temporary if the cache could not take it.
	folder      string
	isTemporary bool
}

// close deletes a damaged repository, so that the next run fetches it again. After ctx has ended, any read fails.
func (c *checkout) close(ctx context.Context) {
	c.Close()
	if damaged := c.Damage() != nil && ctx.Err() == nil; damaged || c.isTemporary {
		_ = os.RemoveAll(c.folder)
	}
}

// checkOut opens the commit that a chart's ref names. want.downloads closes it.
func (f *Fetcher) checkOut(ctx context.Context, c *gitChart, want request) (opened *checkout, err error) {
	remote := git.Remote{URL: c.Repository, Access: c.access, Patience: f.gitPatience}
	ref := git.Address{Repository: c.Repository, Path: ".", Ref: c.Ref}.String()
	if id := cmp.Or(deployedCommit(want.commits, ref), c.Ref); git.IsCommit(id) {
		opened, err = f.openCommit(ctx, remote, id)
	} else {
		opened, err = f.followRef(ctx, remote, c.Ref)
	}
	if err != nil {
		return nil, err
	}
	opened.ref = ref
	want.downloads.keep(opened)
	return opened, nil
}

// followRef looks a branch or a tag up once in a run, so that all the run's calls and charts agree on its commit.
// If the lookup fails, it opens the commit that was seen last, which Chart.RequireCurrent then judges.
func (f *Fetcher) followRef(ctx context.Context, remote git.Remote, ref string) (*checkout, error) {
	pin := keyOf("git", remote.URL, ref)
	id, err := f.refs.Try(ctx, keyOf(remote, ref), func() (string, error) { return f.lookUp(ctx, remote, ref) })
	if err != nil {
		lastSeen, _ := f.cache.read("pins", pin)
		cached := f.cache.commit(ctx, remote.URL, string(lastSeen), &f.gitFolders)
		if cached == nil {
			return nil, err
		}
		cached.unconfirmed = fmt.Errorf("%s: %w", remote.URL, err)
		return cached, nil
	}
	opened, err := f.openCommit(ctx, remote, id)
	if err == nil {
		f.cache.write("pins", pin, []byte(id))
	}
	return opened, err
}

// lookUp lists a repository's branches and tags for the first ref that is asked for, and finds other tags in that list.
// Any other ref is asked about, since the program may have pushed to it since.
func (f *Fetcher) lookUp(ctx context.Context, remote git.Remote, ref string) (string, error) {
	if !git.MayBeTag(ref) {
		return remote.Resolve(ctx, ref)
	}
	isFirst := false
	refs, err := f.refLists.Try(ctx, keyOf(remote), func() (git.Refs, error) {
		isFirst = true
		return remote.BranchesAndTags(ctx)
	})
	if commit, isTag := refs.Find(ref); isTag || isFirst && commit != "" {
		return commit, nil
	}
	if hasFailed := err != nil && !errors.Is(err, command.ErrTooMuchOutput); isFirst && hasFailed {
		return "", err
	}
	return remote.Resolve(ctx, ref)
}

func deployedCommit(commits []Commit, ref string) string {
	if i := slices.IndexFunc(commits, func(c Commit) bool { return c.Ref == ref }); i >= 0 {
		return commits[i].ID
	}
	return ""
}

// openCommit lets the first who asks for a commit fetch it. The others wait, and then find it in the cache.
func (f *Fetcher) openCommit(ctx context.Context, remote git.Remote, id string) (opened *checkout, err error) {
	_, err = f.commits.Try(ctx, keyOf(remote, id), func() (_ struct{}, err error) {
		opened, err = f.cache.fetchCommit(ctx, remote, id, f.maxCommitSize, &f.gitFolders)
		return struct{}{}, err
	})
	if err != nil || opened != nil {
		return opened, err
	}
	return f.cache.fetchCommit(ctx, remote, id, f.maxCommitSize, &f.gitFolders)
}

// readOnce shares what is read at a place in a commit among a run's charts, unless the copy that it came from was damaged.
func readOnce[T any](ctx context.Context, known *memo.Cancellable[T], at place, read func() (T, error)) (T, error) {
	commit := at.in.(*checkout)
	shared, err := known.Try(ctx, keyOf(commit.id, at.path), func() (T, error) {
		result, err := read()
		if commit.Damage() != nil {
			err = errDamagedCopy
		}
		return result, err
	})
	if errors.Is(err, errDamagedCopy) {
		return read()
	}
	return shared, err
}

var errDamagedCopy = errors.New("it was read from a damaged copy")

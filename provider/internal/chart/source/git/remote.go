package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/dirsize"
)

// Remote is a repository, and how to reach it.
type Remote struct {
	// URL is an Address's Repository.
	URL    string
	Access Access
	// Patience is how long git may go without a sign of progress.
	Patience time.Duration
}

// Fetch makes an empty folder a bare repository that holds a commit, and at most limit bytes.
func (r Remote) Fetch(ctx context.Context, folder, commit string, limit int64) error {
	format := map[int]string{40: "sha1", 64: "sha256"}[len(commit)]
	local := Remote{URL: r.URL}
	if _, err := local.run(ctx, folder, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	watched, stop := r.watch(ctx, folder, limit)
	defer stop()
	fetch := func(args ...string) error {
		// With --keep the objects stay in one pack, which a reader can go on with after the cache has deleted it.
		common := []string{"fetch", "--quiet", "--keep", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}
		_, err := r.run(watched, folder, append(common, args...)...)
		return err
	}
	err := fetch("--depth=1", "--", r.URL, commit)
	if err != nil && r.answers(watched, err) {
		// An old or a dumb server gives only whole branches and tags.
		err = fetch("--", r.URL, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	if err != nil {
		return err
	}
	if dirsize.Of(folder) > limit {
		return tooLarge(limit)
	}
	if _, err := local.run(ctx, folder, "cat-file", "-e", commit); err != nil {
		return fmt.Errorf("the repository has no commit %s: push it, or correct the ref", commit)
	}
	return nil
}

// answers reports whether the repository can be read although a fetch has failed.
func (r Remote) answers(ctx context.Context, failure error) bool {
	if errors.Is(failure, errLogin) {
		return false
	}
	_, err := r.run(ctx, os.DevNull, "ls-remote", "--heads", "--", r.URL, head)
	return err == nil
}

// watch returns a context that ends when a folder has grown too large, or has stopped growing.
func (r Remote) watch(ctx context.Context, folder string, limit int64) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	// A server sends nothing while it packs, and git writes nothing while it indexes.
	patient := Remote{Patience: 3 * r.Patience}
	stall := time.AfterFunc(patient.Patience, func() { cancel(patient.silence()) })
	go func() {
		defer stall.Stop()
		for last := int64(0); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(200 * time.Millisecond):
			}
			if size := dirsize.Of(folder); size > limit {
				cancel(tooLarge(limit))
			} else if size != last {
				last = size
				stall.Reset(patient.Patience)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (r Remote) silence() error {
	return fmt.Errorf("git got no answer for %s: check the network, and that its credential helper or ssh doesn't wait for input", r.Patience)
}

func tooLarge(limit int64) error {
	return fmt.Errorf("what git fetches for the commit is larger than the limit of %d MiB: use a clone, or publish the chart", limit>>20)
}

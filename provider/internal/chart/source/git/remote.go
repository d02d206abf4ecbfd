package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/dirsize"
)

// head is the ref of a repository's default branch.
const head = "HEAD"

// Remote is a repository, and how to reach it.
type Remote struct {
	// URL is an Address's Repository.
	URL    string
	Access Access
	// Patience is how long git may go without a sign of progress.
	Patience time.Duration
}

var abbreviated = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)

// Resolve asks which commit a branch, a tag or HEAD names.
func (r Remote) Resolve(ctx context.Context, ref string) (commit string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Patience, r.silence())
	defer cancel()
	args := []string{"ls-remote"}
	if ref != head && !strings.Contains(ref, "/") {
		// The server then leaves out its pull requests, of which there may be a hundred thousand.
		args = append(args, "--heads", "--tags")
	}
	// As for a clone, the settings of a repository that the program happens to be in don't apply.
	listing, err := r.run(ctx, os.DevNull, append(args, "--", r.URL, ref, ref+peeled)...)
	if err != nil {
		return "", err
	}
	switch commit = commitOf(ref, string(listing)); {
	case commit != "":
		return commit, nil
	case ref == head:
		return "", errors.New("the repository has no default branch: name a branch or a tag with ?ref=")
	case abbreviated.MatchString(ref):
		return "", fmt.Errorf("the repository has no branch or tag %q: if that is a commit, give its whole ID", ref)
	}
	return "", fmt.Errorf("the repository has no branch or tag %q: correct the ref", ref)
}

// peeled ends the name under which ls-remote gives the commit of an annotated tag.
const peeled = "^{}"

// commitOf finds a ref in what ls-remote prints. As for `git clone --branch`, a branch wins over a tag.
func commitOf(ref, listing string) string {
	ids := map[string]string{}
	for line := range strings.Lines(listing) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		ids[name] = id
	}
	for _, prefix := range []string{"", "refs/heads/", "refs/tags/", "refs/"} {
		for _, name := range []string{prefix + ref + peeled, prefix + ref} {
			if IsCommit(ids[name]) {
				return ids[name]
			}
		}
	}
	return ""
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

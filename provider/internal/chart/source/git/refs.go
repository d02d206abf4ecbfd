package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	// head is the ref of a repository's default branch.
	head = "HEAD"
	// peeled ends the name under which ls-remote gives the commit of an annotated tag.
	peeled = "^{}"
	tags   = "refs/tags/"
)

var (
	abbreviated = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)
	// With these the server leaves out its pull requests, of which there may be a hundred thousand.
	branchesAndTags = []string{"--heads", "--tags"}
)

// Refs holds the IDs of a repository's refs, by their full names.
type Refs map[string]string

// Find returns the commit that a ref names, or nothing. As for `git clone --branch`, a branch wins over a tag.
func (r Refs) Find(ref string) (commit string, isTag bool) {
	for _, prefix := range []string{"", "refs/heads/", tags, "refs/"} {
		for _, name := range []string{prefix + ref + peeled, prefix + ref} {
			if IsCommit(r[name]) {
				return r[name], strings.HasPrefix(name, tags)
			}
		}
	}
	return "", false
}

// MayBeTag reports a ref that can be the short name of a tag.
func MayBeTag(ref string) bool { return ref != head && !strings.HasPrefix(ref, "refs/") }

// BranchesAndTags asks for all of those.
func (r Remote) BranchesAndTags(ctx context.Context) (Refs, error) {
	return r.list(ctx, branchesAndTags)
}

// Resolve asks which commit a branch, a tag or HEAD names.
func (r Remote) Resolve(ctx context.Context, ref string) (string, error) {
	var flags []string
	if ref != head && !strings.Contains(ref, "/") {
		flags = branchesAndTags
	}
	refs, err := r.list(ctx, flags, ref, ref+peeled)
	if err != nil {
		return "", err
	}
	switch commit, _ := refs.Find(ref); {
	case commit != "":
		return commit, nil
	case ref == head:
		return "", errors.New("the repository has no default branch: name a branch or a tag with ?ref=")
	case abbreviated.MatchString(ref):
		return "", fmt.Errorf("the repository has no branch or tag %q: if that is a commit, give its whole ID", ref)
	}
	return "", fmt.Errorf("the repository has no branch or tag %q: correct the ref", ref)
}

func (r Remote) list(ctx context.Context, flags []string, patterns ...string) (Refs, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Patience, r.silence())
	defer cancel()
	// As for a clone, the settings of a repository that the program happens to be in don't apply.
	listing, err := r.run(ctx, os.DevNull, slices.Concat([]string{"ls-remote"}, flags, []string{"--", r.URL}, patterns)...)
	if err != nil {
		return nil, err
	}
	refs := Refs{}
	for line := range strings.Lines(string(listing)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[name] = id
	}
	return refs, nil
}

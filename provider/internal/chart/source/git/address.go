// Package git reads the files of a commit, through the user's own git.
//
// A commit is fetched into a bare repository and never checked out, so no hook, filter or link of the repository's takes effect.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Prefix starts the scheme of every Address.
const Prefix = "git+"

const example = "git+https://example.com/org/repo@charts/app?ref=v1.2.0"

// Address is git+SCHEME://HOST/REPO@PATH?ref=REF, the form of the helm-git plugin.
type Address struct {
	// Repository is the URL for git. It has no login but ssh's user.
	Repository string
	// Path is inside the repository, and "." for its top.
	Path string
	// Ref is a branch, a tag, a commit or HEAD.
	Ref string
	// SkipDependencies is helm-git's depupdate=0.
	SkipDependencies bool
}

var (
	transports = []string{"https", "http", "ssh", "file"}
	// ssh gives a host and a user to the shell in a ProxyCommand, and would take a leading dash for an option.
	plainHost = regexp.MustCompile(`^(\w[\w.-]*|\[[0-9a-fA-F:.]+\])(:\d+)?$`)
	plainUser = regexp.MustCompile(`^\w[\w.+@-]*$`)
	// notRef matches what git would take for an option, a refspec, a pattern or an expression.
	notRef   = regexp.MustCompile(`^[-+/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{`)
	commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// IsAddress reports a text that is meant as an Address, valid or not.
func IsAddress(text string) bool { return strings.HasPrefix(strings.ToLower(text), Prefix) }

// Parse checks an address. Its errors quote nothing that may be a login.
func Parse(text string) (Address, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Opaque != "" {
		return Address{}, fmt.Errorf("the address is not a valid URL, such as %s (for ssh too, a slash follows the host)", example)
	}
	if parsed.Fragment != "" {
		return Address{}, fmt.Errorf("the address has a #: name a branch, a tag or a commit as in %s", example)
	}
	var a Address
	repository, inside, _ := strings.Cut(cmp.Or(parsed.RawPath, parsed.EscapedPath()), "@")
	if parsed.Scheme == Prefix+"file" && parsed.User != nil {
		// In git+file://repo@charts, what looks like a user is the repository.
		repository = parsed.User.String()
		inside = parsed.Host + parsed.EscapedPath()
		parsed.Host = ""
	}
	repository, _ = url.PathUnescape(repository) // url.Parse has checked the escapes
	inside, _ = url.PathUnescape(inside)
	if a.Repository, err = repositoryURL(parsed, repository); err != nil {
		return Address{}, err
	}
	a.Path = path.Clean(strings.TrimLeft(inside, "/"))
	return a, a.readOptions(parsed.RawQuery)
}

func repositoryURL(address *url.URL, repository string) (string, error) {
	remote := url.URL{Scheme: strings.TrimPrefix(address.Scheme, Prefix), Host: address.Host, Path: repository}
	switch {
	case !slices.Contains(transports, remote.Scheme):
		return "", fmt.Errorf("%s:// is not supported: use git+https://, git+ssh:// or git+file://", address.Scheme)
	case remote.Scheme == "file":
		return fileURL(remote.Host + remote.Path)
	case !plainHost.MatchString(remote.Host):
		return "", fmt.Errorf("the address has no valid host, as %s has", example)
	case strings.ContainsAny(repository, "[\r\n\x00"):
		// git looks for an IPv6 host in the whole of an ssh URL.
		return "", errors.New("the repository's name has a bracket or a control character")
	case remote.Scheme == "ssh" && address.User != nil:
		if !plainUser.MatchString(address.User.Username()) {
			return "", errors.New("the address has no valid user name before its host")
		}
		remote.User = url.User(address.User.Username())
	}
	return remote.String(), nil
}

// fileURL makes a path absolute, since the cache is shared between programs.
func fileURL(folder string) (string, error) {
	if onDrive := strings.TrimPrefix(folder, "/"); filepath.VolumeName(onDrive) != "" {
		folder = onDrive
	}
	folder, err := filepath.Abs(folder)
	return (&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(folder))}).String(), err
}

// readOptions doesn't use url.ParseQuery, which would read the plus in a tag such as v1.0.0+b as a space.
func (a *Address) readOptions(query string) (err error) {
	for option := range strings.SplitSeq(query, "&") {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "ref":
			if a.Ref, err = url.PathUnescape(value); err != nil || notRef.MatchString(a.Ref) {
				return fmt.Errorf("ref %q is not the name of a branch, a tag or a commit", value)
			}
		case "depupdate":
			a.SkipDependencies = value == "0"
		case "", "sparse", "package":
			// These say how helm-git works, and not which chart is meant.
		default:
			// A misspelt ref would otherwise deploy the default branch.
			return errors.New("the address has an unknown option: it may have ref, depupdate, sparse and package")
		}
	}
	a.Ref = cmp.Or(a.Ref, head)
	if id := strings.ToLower(a.Ref); IsCommit(id) {
		a.Ref = id
	}
	return nil
}

// IsCommit reports the whole ID of a commit.
func IsCommit(ref string) bool { return commitID.MatchString(ref) }

// String has no secret.
func (a Address) String() string {
	text := Prefix + a.Repository
	if a.Path != "." {
		text += "@" + a.Path
	}
	if a.Ref != head {
		text += "?ref=" + a.Ref
	}
	return text
}

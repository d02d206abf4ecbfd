package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

// location is where a chart is: at a remote, in git, or else in a place.
type location struct {
	remote remote
	git    *gitChart
	place
	// hides names the saved repository whose chart the path could also mean.
	hides string
}

// locator works out where a chart is and which credentials are for it. It downloads nothing.
type locator struct {
	// repositories gives those that `helm repo add` saved.
	repositories func() ([]repository, error)
}

// locate decides what spec.Chart means. As in Helm 4, a local chart wins over a saved repository, but not over spec.Repo.
func (l locator) locate(spec Spec) (location, error) {
	switch {
	case strings.Contains(spec.Chart, "://"):
		return l.atAddress(spec.Chart, "", spec.Repo == "", spec)
	case filepath.IsAbs(spec.Chart) || strings.HasPrefix(spec.Chart, "."):
		return location{place: onDisk(spec.Chart)}, nil
	case spec.Repo != "":
		return l.atAddress(spec.Repo, spec.Chart, true, spec)
	}
	alias, name, hasAlias := strings.Cut(spec.Chart, "/")
	hint := "set repositoryOpts.repo to the repository that has it"
	if hasAlias {
		known, err := l.repositoryNamed(alias)
		if err == nil && onDisk(spec.Chart).isChart() {
			return location{place: onDisk(spec.Chart), hides: alias}, nil
		}
		if err == nil {
			return l.inRepository(known, name, true, spec)
		}
		hint = err.Error()
	}
	if _, err := os.Stat(spec.Chart); err != nil {
		workDir, _ := os.Getwd()
		return location{}, fmt.Errorf("there is no such file or folder in %s; %s", workDir, hint)
	}
	return location{place: onDisk(spec.Chart)}, nil
}

func (l locator) locateDependency(dependency *engine.Dependency, spec Spec) (location, error) {
	if alias, ok := aliasIn(dependency.Repository); ok {
		known, err := l.repositoryNamed(alias)
		if err != nil {
			return location{}, err
		}
		return l.inRepository(known, dependency.Name, false, spec)
	}
	if spec.Repo == "" {
		spec.Repo = spec.Chart // the host that the credentials are for
	}
	return l.atAddress(dependency.Repository, dependency.Name, false, spec)
}

// atAddress locates the chart called name in the repository at an address, or with no name, the chart at it.
func (l locator) atAddress(text, name string, trusted bool, spec Spec) (location, error) {
	address, err := parseAddress(text)
	if err != nil {
		return location{}, err
	}
	known := l.repositoryHolding(address)
	known.URL = text
	return l.inRepository(known, name, trusted, spec)
}

// inRepository uses spec's credentials if the address is trusted with them or is on spec.Repo's host, and falls back
// to those in the address, then to those that Helm has saved.
func (l locator) inRepository(known repository, name string, trusted bool, spec Spec) (location, error) {
	address, err := parseAddress(known.URL)
	if err != nil {
		return location{}, err
	}
	with := access{origin: originOf(address), ca: spec.CA}
	if own, err := parseAddress(spec.Repo); trusted || err == nil && originOf(own) == with.origin {
		with.username = spec.Username
		with.password = spec.Password
		with.cert = spec.Cert
		with.key = spec.Key
	}
	if user := address.User; needsPlugin(address) && !git.IsAddress(known.URL) {
		with.userinfo = user.String()
	} else if user != nil && !with.hasLogin() {
		with.username = user.Username()
		with.password, _ = user.Password()
	}
	address.User = nil
	if with, err = known.fill(with); err != nil {
		return location{}, err
	}
	switch {
	case git.IsAddress(known.URL):
		chart, err := newGitChart(known.URL, name, with, spec)
		return location{git: chart}, err
	case address.Scheme == "oci":
		chart, err := newOCIChart(address, name, spec.PlainHTTP, with)
		return location{remote: chart}, err
	case name == "":
		return location{remote: urlChart{address, with}}, nil
	}
	return location{remote: indexedChart{address, name, with, spec.PlainHTTP}}, nil
}

func parseAddress(text string) (*url.URL, error) {
	if git.IsAddress(text) {
		if _, err := git.Parse(text); err != nil {
			return nil, err
		}
	}
	address, err := url.Parse(text)
	// The parser's error would quote a password in the address.
	if err != nil || !isComplete(address, text) {
		return nil, errors.New("the address is not a valid URL, such as https://example.com/charts or oci://example.com/charts")
	}
	return address, nil
}

// isComplete reports an address with a scheme and a host. A plugin may do without the host.
func isComplete(address *url.URL, text string) bool {
	return strings.HasPrefix(strings.ToLower(text), address.Scheme+"://") && (address.Host != "" || needsPlugin(address))
}

// HasLogin reports an address with a user or a password that may be secret. The address may follow a flag's name.
func HasLogin(address string) bool {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return false
	}
	authority, _, _ := strings.Cut(rest, "/")
	user, _, hasUser := strings.Cut(authority, "@")
	// What comes before the @ is then ssh's user, or a relative repository.
	mayBePlain := strings.HasSuffix(scheme, "git+ssh") || strings.HasSuffix(scheme, "git+file")
	isPlain := mayBePlain && !strings.Contains(user, ":") && strings.Count(authority, "@") == 1
	// A plugin's address may wrap another, as in secrets://https://host.
	return hasUser && !isPlain || HasLogin(rest)
}

// MayHoldSecret reports an address with a login, or with a query, which may be a signature or a token. Git's is only options.
func MayHoldSecret(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	return HasLogin(address) || strings.Contains(rest, "?") && !git.IsAddress(address)
}

// withoutSecrets drops the login and the query, which may be a signature, from an address that may not even parse.
func withoutSecrets(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address
	}
	if inGit, err := git.Parse(address); err == nil && git.IsAddress(address) {
		return inGit.String()
	}
	rest, digest, hasDigest := strings.Cut(rest, "@sha256:")
	if parsed, err := url.Parse(scheme + "://" + rest); err == nil {
		rest = parsed.Host + parsed.EscapedPath()
	} else {
		rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	}
	if hasDigest {
		digest, _, _ = strings.Cut(digest, "?")
		rest += "@sha256:" + digest
	}
	return scheme + "://" + redact.AddressWithoutLogin(rest)
}

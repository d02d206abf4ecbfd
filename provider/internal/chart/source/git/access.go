package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Access is what a program adds to the user's own settings for HTTP. Only the CA applies to other hosts than the repository's.
type Access struct {
	Username, Password string
	// CA, Cert and Key are PEM.
	CA, Cert, Key []byte
	Insecure      bool
}

const (
	// loginHelper is a credential helper that answers from the environment. printf is part of the shell, so no process has the login as an argument.
	loginHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$HELMCHAIN_GIT_USERNAME" "$HELMCHAIN_GIT_PASSWORD"; }; f`
	// noteHelper comes last, and notes what git asks of it: get if no helper had a login, erase if that was refused, store if it worked.
	noteHelper = `!f() { echo "` + loginNote + `$1" >&2; }; f`
	loginNote  = "helmchain-credential-"
)

// secret is the password, or a token that stands in for the user.
func (a Access) secret() string { return cmp.Or(a.Password, a.Username) }

// apply adds the access to an environment. release ends the life of the files that this names.
func (a Access) apply(env environment, repository string, ownLogin bool) (release func(), err error) {
	var files privateFiles
	address, err := url.Parse(repository)
	if err != nil {
		return files.release, err
	}
	origin := address.Scheme + "://" + address.Host
	if strings.ContainsAny(a.Username+a.Password, "\r\n\x00") {
		return files.release, errors.New("the username or the password has a line break: take it out")
	}
	if ownLogin {
		// An empty helper drops the user's own, which would store the login.
		env.configure("credential."+origin+".helper", "")
		env.configure("credential."+origin+".helper", loginHelper)
		env["HELMCHAIN_GIT_USERNAME"] = a.Username
		env["HELMCHAIN_GIT_PASSWORD"] = a.Password
	} else if a.Username != "" {
		env.configure("credential."+origin+".username", a.Username)
	}
	env.configure("credential.helper", noteHelper)
	if a.Insecure {
		env.configure("http."+origin+".sslVerify", "false")
	}
	if len(a.CA) > 0 {
		env["GIT_SSL_CAINFO"] = files.add(slices.Concat(a.CA, []byte("\n"), systemRoots(env)))
		env.configure("http.schannelUseSSLCAInfo", "true")
	}
	if len(a.Cert) > 0 {
		delete(env, "GIT_SSL_CERT")
		delete(env, "GIT_SSL_KEY")
		env.configure("http."+origin+".sslCert", files.add(a.Cert))
		env.configure("http."+origin+".sslKey", files.add(a.Key))
		// git would show the certificate to any host that it is sent on to.
		env.configure("http."+origin+".followRedirects", "false")
	}
	return files.release, files.err
}

// systemRoots returns the certificates that git trusts by default, which a CA file would otherwise replace.
func systemRoots(env environment) []byte {
	for _, path := range []string{
		env["GIT_SSL_CAINFO"], env["SSL_CERT_FILE"],
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if roots, err := os.ReadFile(path); err == nil {
			return roots
		}
	}
	return nil
}

// privateFiles gives git what it reads only from files. On Linux they are in memory and have no name, so that not even a
// killed provider leaves one behind. Elsewhere they are temporary files that only the user can read.
type privateFiles struct {
	open  []*os.File
	named []string
	err   error
}

// add returns the path of a new file, and leaves a failure in err.
func (p *privateFiles) add(data []byte) string {
	file, err := os.CreateTemp("/dev/shm", "helmchain-")
	if err != nil {
		file, err = os.CreateTemp("", "helmchain-")
	}
	if err != nil {
		p.err = fmt.Errorf("passing a certificate to git: %w", err)
		return ""
	}
	p.open = append(p.open, file)
	path := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	if target, _ := os.Readlink(path); target == "" || os.Remove(file.Name()) != nil {
		path = file.Name()
		p.named = append(p.named, path)
	}
	if _, err := file.Write(data); err != nil {
		p.err = fmt.Errorf("passing a certificate to git: %w", err)
	}
	return path
}

func (p *privateFiles) release() {
	for _, file := range p.open {
		_ = file.Close()
	}
	for _, path := range p.named {
		_ = os.Remove(path)
	}
}

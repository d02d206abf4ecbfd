package git

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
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

// apply adds the access to an environment, and its certificates to files.
func (a Access) apply(env environment, files *command.PrivateFiles, repository string, ownLogin bool) error {
	address, err := url.Parse(repository)
	if err != nil {
		return err
	}
	origin := address.Scheme + "://" + address.Host
	if strings.ContainsAny(a.Username+a.Password, "\r\n\x00") {
		return errors.New("the username or the password has a line break: take it out")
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
		env["GIT_SSL_CAINFO"] = files.Add(slices.Concat(a.CA, []byte("\n"), systemRoots(env)))
		env.configure("http.schannelUseSSLCAInfo", "true")
	}
	if len(a.Cert) > 0 {
		delete(env, "GIT_SSL_CERT")
		delete(env, "GIT_SSL_KEY")
		env.configure("http."+origin+".sslCert", files.Add(a.Cert))
		env.configure("http."+origin+".sslKey", files.Add(a.Key))
		// git would show the certificate to any host that it is sent on to.
		env.configure("http."+origin+".followRedirects", "false")
	}
	return files.Err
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

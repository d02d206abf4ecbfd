package command

import (
	"os"
	"regexp"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

const (
	// maxDescribed is how much of a standard error a message shows, and maxMasked how much of it is searched for secrets.
	maxDescribed = 2 << 10
	maxMasked    = 64 << 10
)

// Failure is a command that could not be started, or that ended with an error.
type Failure struct {
	Err error
	// Stderr is whole and may hold secrets. Mask them before clipping it.
	Stderr string
}

// Error leaves out Stderr, which only the caller knows how to make safe.
func (f *Failure) Error() string { return f.Err.Error() }

func (f *Failure) Unwrap() error { return f.Err }

var (
	queryInURL     = regexp.MustCompile(`(://[^\s?"']*)\?[^\s"']*`)
	secretVariable = regexp.MustCompile(`(?is)^[^=]*(?:TOKEN|SECRET|PASSWORD|PASSPHRASE|_KEY)=(.{8,})`)
)

// Describe adds the end of Stderr to the error, since programs say last why they failed. It masks the given secrets,
// the logins and queries of URLs, and the keys and tokens in the environment, which a script's trace would show.
func (f *Failure) Describe(secrets ...string) string {
	if f.Stderr == "" {
		return f.Error()
	}
	var known redact.Set
	known.Add(secrets...)
	for _, variable := range os.Environ() {
		if match := secretVariable.FindStringSubmatch(variable); match != nil {
			known.Add(match[1])
		}
	}
	text := known.Clean(tail(f.Stderr, maxMasked))
	text = redact.WithoutLogins(text)
	text = queryInURL.ReplaceAllString(text, "$1")
	return f.Error() + ": " + strings.ToValidUTF8(tail(text, maxDescribed), "")
}

// tail cuts between words, so that no part of a secret is left which a mask would miss.
func tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = text[len(text)-size:]
	return "..." + text[max(0, strings.IndexAny(text, " \n")):]
}

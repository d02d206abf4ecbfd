package redact

import "regexp"

var (
	loginInURL     = regexp.MustCompile(`://[^/\s]*@`)
	loginInAddress = regexp.MustCompile(`://[^/]*@`)
)

// AddressWithoutLogin is WithoutLogins for a text that is all one address, whose password may have a space.
func AddressWithoutLogin(address string) string {
	return loginInAddress.ReplaceAllString(address, "://")
}

// WithoutLogins drops the user and the password from each URL in a text.
func WithoutLogins(text string) string { return loginInURL.ReplaceAllString(text, "://") }

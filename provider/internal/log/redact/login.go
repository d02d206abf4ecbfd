package redact

import "regexp"

var loginInURL = regexp.MustCompile(`://[^/\s]*@`)

// WithoutLogins drops the user and the password from each URL in a text.
func WithoutLogins(text string) string { return loginInURL.ReplaceAllString(text, "://") }

package git

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddressesOfHelmGitAreUnderstood(t *testing.T) {
	here, err := filepath.Abs(".")
	require.NoError(t, err)
	id := strings.Repeat("a1", 20)
	for text, want := range map[string]Address{
		"git+https://h/o/r@charts/app?ref=v1":                   {"https://h/o/r", "charts/app", "v1", false},
		"git+https://h/o/r.git":                                 {"https://h/o/r.git", ".", "HEAD", false},
		"git+https://h/o/r@?ref=":                               {"https://h/o/r", ".", "HEAD", false},
		"git+https://h/o/r@/?ref=feature/x":                     {"https://h/o/r", ".", "feature/x", false},
		"git+https://h/o/r@./a/?ref=v1.0.0+b":                   {"https://h/o/r", "a", "v1.0.0+b", false},
		"git+https://h/o/r@@scope/a?ref=app@1%2F2":              {"https://h/o/r", "@scope/a", "app@1/2", false},
		"git+https://h/r@-a?ref=" + strings.ToUpper(id):         {"https://h/r", "-a", id, false},
		"git+https://ci:pw@h:8443/My%20Project/_git/r@a%20b":    {"https://h:8443/My%20Project/_git/r", "a b", "HEAD", false},
		"git+http://h/r@a?sparse=0&depupdate=0&package=0&ref=x": {"http://h/r", "a", "x", true},
		"git+ssh://git@h/o/r@a?ref=v1&depupdate=1":              {"ssh://git@h/o/r", "a", "v1", false},
		"git+ssh://git:pw@[::1]:2222/~me/r":                     {"ssh://git@[::1]:2222/~me/r", ".", "HEAD", false},
		"git+file:///srv/r@a":                                   {"file:///srv/r", "a", "HEAD", false},
		"git+file://./r@a":                                      {"file://" + here + "/r", "a", "HEAD", false},
		"git+file://r@a/b":                                      {"file://" + here + "/r", "a/b", "HEAD", false},
		"git+file://.@a":                                        {"file://" + here, "a", "HEAD", false},
	} {
		got, err := Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestNoTextBecomesAnOptionOrAnotherTransport(t *testing.T) {
	for text, want := range map[string]string{
		"git+https://h/r?ref=--upload-pack=x":  "is not the name of a branch",
		"git+https://h/r?ref=%2Dx":             "is not the name of a branch",
		"git+https://h/r?ref=a:b":              "is not the name of a branch",
		"git+https://h/r?ref=v*":               "is not the name of a branch",
		"git+https://h/r?ref=main~1":           "is not the name of a branch",
		"git+https://h/r?ref=a%0Ab":            "is not the name of a branch",
		"git+ssh://-oProxyCommand=x/r":         "no valid host",
		"git+ssh://a$(x)/r":                    "no valid host",
		"git+ssh:///r":                         "no valid host",
		"git+ssh://-oProxyCommand=x@h/r":       "no valid user",
		"git+ssh://%2Dx@h/r":                   "no valid user",
		"git+ssh://h/r%40%5B-x%5D":             "bracket",
		"git+https://h/r%0Ahost=other":         "control character",
		"git+ext://x":                          "not supported",
		"git+ext::sh -c x":                     "not a valid URL",
		"git+ssh://git@h:org/r":                "a slash follows the host",
		"git+https://ci:hunter2@h:x/r":         "not a valid URL",
		"git+https://h/r#v1":                   "has a #",
		"git+https://h/r?rev=v1&token=hunter2": "unknown option",
	} {
		_, err := Parse(text)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestARefMeansWhatItDoesToAClone(t *testing.T) {
	ids := Refs{}
	for i, name := range []string{"HEAD", "refs/heads/both", "refs/tags/both", "refs/tags/v1", "refs/tags/v1^{}", "refs/heads/old/main", "refs/pull/7/head"} {
		ids[name] = strings.Repeat(string(rune('0'+i)), 40)
	}
	for ref, name := range map[string]string{
		"HEAD": "HEAD", "both": "refs/heads/both", "refs/tags/both": "refs/tags/both", "v1": "refs/tags/v1^{}", "pull/7/head": "refs/pull/7/head", "main": "",
	} {
		commit, isTag := ids.Find(ref)
		assert.Equal(t, ids[name], commit, ref)
		assert.Equal(t, strings.HasPrefix(name, tags), isTag, ref)
	}
}

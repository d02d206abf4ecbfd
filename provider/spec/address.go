package spec

import "regexp"

// DownloadURL is where Pulumi gets the plugin from. The Makefile sets it, for the plugin and for the SDKs.
// Nobody can register a name under .invalid, and without any URL Pulumi would look online for a plugin of our name.
var DownloadURL = "https://helmchain.invalid"

// addresses are where the package says that it lives, and who publishes it.
type addresses struct{ publisher, repository, logo, goModule string }

var githubReleases = regexp.MustCompile(`^github://api\.github\.com/([^/]+)/([^/]+)$`)

// addressesOf reads them from a download URL. Only GitHub's releases tell of a repository; a mirror has none.
func addressesOf(downloadURL, version string) addresses {
	match := githubReleases.FindStringSubmatch(downloadURL)
	if match == nil {
		return addresses{publisher: Package, goModule: "github.com/helmchain/pulumi-helmchain/sdk/go"}
	}
	slug := match[1] + "/" + match[2]
	return addresses{
		publisher:  match[1],
		repository: "https://github.com/" + slug,
		logo:       "https://raw.githubusercontent.com/" + slug + "/v" + version + "/docs/logo.svg",
		goModule:   "github.com/" + slug + "/sdk/go",
	}
}

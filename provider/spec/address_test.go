package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyGitHubsReleasesGiveThePackageAHome(t *testing.T) {
	homeless := addresses{publisher: "helmchain", goModule: "github.com/helmchain/pulumi-helmchain/sdk/go"}
	for url, want := range map[string]addresses{
		DownloadURL:                            homeless,
		"https://mirror.example.com/acme/fork": homeless,
		"github://api.github.com/acme/fork": {
			publisher: "acme", repository: "https://github.com/acme/fork", goModule: "github.com/acme/fork/sdk/go",
			logo: "https://raw.githubusercontent.com/acme/fork/v1.2.3/docs/logo.svg",
		},
	} {
		assert.Equal(t, want, addressesOf(url, "1.2.3"), url)
	}
}

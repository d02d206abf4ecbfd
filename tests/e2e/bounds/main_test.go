// Package bounds tests what may never end or answer: templates, post-renderers, clusters and OIDC issuers.
package bounds

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/issuer"
)

var (
	shared = &e2e.Shared{}
	// logins is the issuer that the shared cluster trusts.
	logins *issuer.Issuer
)

func TestMain(m *testing.M) {
	logins = issuer.Start()
	// The certificate is httptest's public one, the same in every run.
	ca := filepath.Join(os.TempDir(), fmt.Sprintf("helmchain-test-issuer-%d.crt", os.Getuid()))
	if err := os.WriteFile(ca, logins.CA, 0o600); err != nil {
		panic(err)
	}
	shared.Options.Nodes = 1
	shared.Options.APIServerArgs = []string{
		"--oidc-issuer-url=" + logins.URL, "--oidc-client-id=" + issuer.ClientID, "--oidc-ca-file=" + ca,
		"--oidc-groups-claim=groups", "--oidc-username-prefix=-",
	}
	e2e.Main(m, shared)
}

var (
	settings      = e2e.ConfigMap(`"{{ .Release.Name }}"`, `{colour: "{{ .Values.colour }}"}`)
	firstRevision = []string{"1 deployed"}
)

package source

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

func signedApp(t *testing.T) testChart {
	chart := app("1.0.0")
	chart.Signer = chartserver.NewSigner(t)
	return chart
}

func TestVerifyAcceptsOnlyTheSignersKey(t *testing.T) {
	isolate(t)
	chart, stranger := signedApp(t), chartserver.NewSigner(t)
	repo, registry := chartserver.NewRepository(t, public), chartserver.NewRegistry(t, public)
	registry.Publish(chart)
	specs := []Spec{
		{Chart: chart.WriteArchive(t, ".")}, {Chart: repo.Publish(chart)}, {Chart: "app", Repo: repo.URL}, {Chart: "app", Repo: registry.URL},
	}
	for i := range specs {
		spec := &specs[i]
		spec.Version, spec.PlainHTTP = "1.0.0", true
		fetch(t, *spec)
		spec.Verify, spec.Keyring = true, chart.Signer.Keyring
		fetch(t, *spec)
		wrong := *spec
		wrong.Keyring = stranger.Keyring
		refuse(t, wrong, "not in the keyring")
	}
	repo.Close()
	registry.Close()
	for _, spec := range specs {
		fetch(t, spec)
	}
}

func TestVerifyRefusesWhatWasNotSigned(t *testing.T) {
	isolate(t)
	chart, repo := signedApp(t), chartserver.NewRepository(t, public)
	check := func(address, reason string) {
		t.Helper()
		refuse(t, Spec{Chart: address, Verify: true, Keyring: chart.Signer.Keyring}, reason)
	}
	check(chart.Write(t, "."), "a folder cannot be verified")
	check(repo.Publish(app("2.0.0")), "getting its provenance")

	repo.Put("app-2.0.0.tgz.prov", chart.Provenance(t))
	check(repo.Put("app-2.0.0.tgz", chart.Archive(t)), "is not for app-2.0.0.tgz")

	repo.Publish(chart)
	address := repo.Put(chart.FileName(), testChart{Name: "app", Version: "1.0.0"}.Archive(t))
	check(address, "changed since it was signed")

	repo.Put(chart.FileName()+".prov", bytes.Replace(chart.Provenance(t), []byte("name: app"), []byte("name: new"), 1))
	check(address, "signature is not valid")
}

func TestKeyringMayBeArmouredOrAKeyboxOrTheUsersOwn(t *testing.T) {
	isolate(t)
	chart := signedApp(t)
	spec := Spec{Chart: chart.WriteArchive(t, "."), Verify: true}
	refuse(t, spec, "set keyring")
	keybox := filepath.Join(os.Getenv("GNUPGHOME"), "pubring.kbx")
	write(t, keybox, string(chart.Signer.Keybox()))
	fetch(t, spec)
	write(t, keybox, string(chartserver.NewSigner(t).Keybox()))
	refuse(t, spec, "not in the keyring")
	write(t, filepath.Join(os.Getenv("GNUPGHOME"), "pubring.gpg"), string(chart.Signer.Keyring))
	fetch(t, spec)

	var text bytes.Buffer
	encoder, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	require.NoError(t, err)
	_, err = encoder.Write(chart.Signer.Keyring)
	require.NoError(t, err)
	require.NoError(t, encoder.Close())
	spec.Keyring = text.Bytes()
	fetch(t, spec)
	spec.Keyring = append([]byte("\uFEFF"), text.Bytes()...)
	fetch(t, spec)
	spec.Keyring = chart.Signer.Keybox()[:60]
	refuse(t, spec, "holds no OpenPGP key")
	spec.Keyring = []byte("not a key")
	refuse(t, spec, "holds no OpenPGP key")
}

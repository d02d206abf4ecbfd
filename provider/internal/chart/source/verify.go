package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"go.yaml.in/yaml/v2"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/helm4"
)

// readKeyring reads public keys. With none given, it reads the file that Helm 4 would.
func readKeyring(data []byte) (openpgp.EntityList, error) {
	if len(data) == 0 {
		home, _ := os.UserHomeDir()
		dir := cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg"))
		var err error
		if data, err = os.ReadFile(filepath.Join(dir, "pubring.gpg")); errors.Is(err, fs.ErrNotExist) {
			data, err = os.ReadFile(filepath.Join(dir, "pubring.kbx"))
		}
		if err != nil {
			return nil, fmt.Errorf("verify needs the signer's public key: set keyring (%w)", err)
		}
	}
	keys, err := helm4.ReadKeyring(data)
	if err != nil {
		// Armour may have a byte order mark, or be in UTF-16.
		return helm4.ReadKeyring(asText(data))
	}
	return keys, nil
}

// verify makes the checks of `helm verify`, whose own code reads only from files.
func verify(a artifact, version string, keyring openpgp.EntityList) error {
	block, _ := clearsign.Decode(a.provenance)
	if block == nil {
		return errors.New("its provenance file holds no signature")
	}
	if _, err := block.VerifySignature(keyring, nil); errors.Is(err, pgperrors.ErrUnknownIssuer) {
		return errors.New("it is signed by a key that is not in the keyring")
	} else if err != nil {
		return fmt.Errorf("its signature is not valid: %w", err)
	}
	var sums struct {
		Files map[string]string `yaml:"files"`
	}
	_, list, _ := bytes.Cut(block.Plaintext, []byte("\n...\n"))
	if err := yaml.Unmarshal(list, &sums); err != nil {
		return fmt.Errorf("reading its provenance: %w", err)
	}
	// In a registry an archive has no file name, only the chart's.
	signed := cmp.Or(sums.Files[a.name], sums.Files[a.name+"-"+version+".tgz"])
	if signed == "" {
		return fmt.Errorf("its provenance is not for %s", a.name)
	}
	if actual := digestOf(a.archive); signed != actual {
		return fmt.Errorf("it has changed since it was signed: its digest is %s, not %s", actual, signed)
	}
	return nil
}

package helm4

import (
	"errors"
	"os"

	"github.com/ProtonMail/go-crypto/openpgp"
	"helm.sh/helm/v4/pkg/provenance"
)

// ReadKeyring reads keys that are binary, armoured, or in a GnuPG keybox. Helm's reader takes only a file.
func ReadKeyring(data []byte) (openpgp.EntityList, error) {
	file, err := os.CreateTemp("", "helmchain-keyring-*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	signatory, err := provenance.NewFromKeyring(file.Name(), "")
	if err != nil || len(signatory.KeyRing) == 0 {
		return nil, errors.New("the keyring holds no OpenPGP key: make one with `gpg --export`")
	}
	return signatory.KeyRing, nil
}

package oidc

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// folder holds the locks and the vaults. It is not in the cache, which may be deleted or shared.
func folder() (string, error) {
	base, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(base, "helmchain", "oidc")
	return path, os.MkdirAll(path, 0o700)
}

// lockSession makes the processes of this user refresh one at a time. Where no lock can be had, they do without, as kubectl does.
func lockSession(ctx context.Context, issuer, clientID string) (unlock func(), err error) {
	path, err := folder()
	if err != nil {
		return func() {}, nil //nolint:nilerr // See above.
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 3*issuerTimeout, errors.New("another process has been refreshing its token for a minute"))
	defer cancel()
	lock := flock.New(filepath.Join(path, fmt.Sprintf("%.8x.lock", sha256.Sum256([]byte(issuer+"\n"+clientID)))))
	if locked, _ := lock.TryLockContext(ctx, 20*time.Millisecond); !locked && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return func() { _ = lock.Close() }, nil
}

// vault is a file with the tokens that followed a refresh token whose kubeconfig can't be written.
// It is named after that token and encrypted with it, so it is of no use to anyone without the kubeconfig.
type vault struct {
	path   string
	cipher cipher.AEAD
	// err is why there is no place for it.
	err error
}

func vaultOf(given tokens) vault {
	key := sha256.Sum256([]byte("key\n" + given.Refresh))
	// Neither fails with a key of this size.
	block, _ := aes.NewCipher(key[:])
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	path, err := folder()
	return vault{path: filepath.Join(path, fmt.Sprintf("%.16x", sha256.Sum256([]byte("name\n"+given.Refresh)))), cipher: gcm, err: err}
}

// read returns the vault's tokens, or else the given ones.
func (v vault) read(given tokens) tokens {
	sealed, err := os.ReadFile(v.path)
	if v.err != nil || err != nil {
		return given
	}
	var kept tokens
	if plain, err := v.cipher.Open(nil, nil, sealed, nil); err != nil || json.Unmarshal(plain, &kept) != nil {
		return given
	}
	return kept
}

func (v vault) write(kept tokens) error {
	if v.err != nil {
		return v.err
	}
	plain, _ := json.Marshal(kept) // Two texts always encode.
	written, err := writeBeside(v.path, v.cipher.Seal(nil, nil, plain, nil))
	if err != nil {
		return err
	}
	return os.Rename(written, v.path)
}

func (v vault) remove() {
	if v.err == nil {
		_ = os.Remove(v.path)
	}
}

// writeBeside puts data on disk, in a new private file next to path, and returns that file's path.
func writeBeside(path string, data []byte) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".helmchain-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

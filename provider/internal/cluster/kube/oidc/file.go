package oidc

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// kubeconfigFile is the file that defines a user. A nil one has nothing, and can't be written.
type kubeconfigFile struct{ path, user string }

func parse(data []byte) (*clientcmdapi.Config, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	return clientcmd.Load(text)
}

// read returns the user's tokens as they are now, if they are still for the same issuer and client.
func (f *kubeconfigFile) read(like map[string]string) (stored tokens, ok bool) {
	if f.mode() == nil {
		return stored, false
	}
	data, _ := os.ReadFile(f.path) // Nothing parses as no users.
	config, err := parse(data)
	if err != nil || config.AuthInfos[f.user] == nil || config.AuthInfos[f.user].AuthProvider == nil {
		return stored, false
	}
	now := config.AuthInfos[f.user].AuthProvider.Config
	return tokensIn(now), now[issuerKey] == like[issuerKey] && now[clientIDKey] == like[clientIDKey]
}

// mode is nil unless there is a regular file. A pipe would open, but keep nothing.
func (f *kubeconfigFile) mode() *fs.FileMode {
	if f == nil {
		return nil
	}
	info, err := os.Stat(f.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return new(info.Mode())
}

// isWritable respects a read-only mode even for root, who could ignore it.
func (f *kubeconfigFile) isWritable() bool {
	if mode := f.mode(); mode == nil || mode.Perm()&0o222 == 0 {
		return false
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	return err == nil && file.Close() == nil
}

// write replaces the tokens in the file itself, which so keeps its owner, mode, links and mounts.
func (f *kubeconfigFile) write(old, fresh tokens) error {
	if !f.isWritable() {
		return fs.ErrPermission
	}
	defer f.lockAsKubectl()()
	before, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	after, err := withTokens(before, old.Refresh, fresh)
	if err != nil {
		return err
	}
	// The copy outlives a crash in the middle of the write. A folder that takes none is no reason to lose the token.
	if spare, err := writeBeside(f.path, after); err == nil {
		defer os.Remove(spare)
	}
	if err = overwrite(f.path, after); err != nil {
		// The old text needs no more room than the file has.
		return errors.Join(err, overwrite(f.path, before))
	}
	return nil
}

// withTokens returns a kubeconfig, as kubectl writes it, in which each user that had a refresh token has fresh tokens.
func withTokens(text []byte, spent string, fresh tokens) ([]byte, error) {
	config, err := parse(text)
	if err != nil {
		return nil, errors.New("the kubeconfig is no longer readable")
	}
	found := false
	for _, user := range config.AuthInfos {
		if provider := user.AuthProvider; provider != nil && provider.Config[refreshTokenKey] == spent {
			provider.Config[idTokenKey] = fresh.ID
			provider.Config[refreshTokenKey] = fresh.Refresh
			found = true
		}
	}
	if !found {
		return nil, errors.New("the kubeconfig no longer has the refresh token")
	}
	return clientcmd.Write(*config)
}

// overwrite never leaves the file empty, as truncating it first would.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = errors.Join(file.Truncate(int64(len(data))), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// lockAsKubectl keeps kubectl and Helm from editing the file meanwhile. They hold their lock for a moment, so one that
// stays was left by a crash.
func (f *kubeconfigFile) lockAsKubectl() (unlock func()) {
	path := f.path + ".lock"
	for range 100 {
		lock, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0)
		if err == nil {
			_ = lock.Close()
			return func() { _ = os.Remove(path) }
		}
		if !errors.Is(err, fs.ErrExist) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return func() {}
}

package source

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/downloader"
)

// registry is a session with one OCI registry, which keeps its tokens in memory.
type registry struct {
	client *auth.Client
	// unreadable lists the files whose saved login for this host could not be read.
	unreadable []string
}

func (f *Fetcher) registry(ctx context.Context, c ociChart) (*registry, error) {
	return f.registries.Try(ctx, keyOf(c.access), func() (*registry, error) {
		client, err := f.client(ctx, c.access)
		if err != nil {
			return nil, err
		}
		session := &registry{}
		login := auth.Credential{Username: c.access.username, Password: c.access.password}
		if !c.access.hasLogin() {
			login, session.unreadable = savedLogin(ctx, c.reference.Host())
		}
		session.client = &auth.Client{
			Client:     client,
			Header:     http.Header{"User-Agent": {userAgent}},
			Cache:      auth.NewCache(),
			Credential: auth.StaticCredential(c.reference.Host(), login),
		}
		return session, ctx.Err()
	})
}

// savedLogin asks Helm's settings and then Docker's, with their credential helpers. Broken settings don't stop a
// public chart, and their errors are dropped because they can quote the login.
func savedLogin(ctx context.Context, host string) (login auth.Credential, unreadable []string) {
	home, _ := os.UserHomeDir()
	for _, file := range []string{
		downloader.RegistryFile(),
		filepath.Join(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json"),
	} {
		store, err := credentials.NewStore(file, credentials.StoreOptions{})
		if err == nil {
			login, err = credentials.Credential(store)(ctx, host)
		}
		if err != nil {
			unreadable = append(unreadable, file)
		} else if login != auth.EmptyCredential {
			return login, unreadable
		}
	}
	return auth.EmptyCredential, unreadable
}

func (r *registry) explain(err error) error {
	if len(r.unreadable) == 0 || !hasStatus(err, http.StatusUnauthorized) && !hasStatus(err, http.StatusForbidden) {
		return err
	}
	return fmt.Errorf("%w (%s or its credential helper could not be read)", err, strings.Join(r.unreadable, " and "))
}

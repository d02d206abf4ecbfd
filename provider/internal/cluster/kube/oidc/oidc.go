// Package oidc logs in as a kubeconfig's `auth-provider: oidc` says, and keeps the tokens that a refresh brings.
//
// client-go's plugin is not used. It gives all users of one issuer and cluster the first one's token, has no timeout,
// quotes the issuer's answer in its errors, drops a new refresh token that comes without an ID token, and lets two
// processes spend the same refresh token, for which an issuer may revoke the whole session.
package oidc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

// Name is the auth-provider's name in a kubeconfig.
const Name = "oidc"

// The keys of the auth-provider's config.
const (
	issuerKey       = "idp-issuer-url"
	caFileKey       = "idp-certificate-authority"
	caDataKey       = "idp-certificate-authority-data"
	clientIDKey     = "client-id"
	clientSecretKey = "client-secret"
	idTokenKey      = "id-token"
	refreshTokenKey = "refresh-token"
)

// ErrLogin marks every failure to get a token. It wraps no other error: a silent issuer is not an unreachable cluster.
var ErrLogin = errors.New("the kubeconfig's OIDC login failed")

// A failure is remembered for this long, so that the requests of one operation don't each ask the issuer.
const failureRemembered = 5 * time.Second

// Login is one user's session with an issuer.
type Login struct {
	config map[string]string
	// file is nil for a kubeconfig that was given as contents.
	file *kubeconfigFile

	mu sync.Mutex
	// given is what the kubeconfig was last known to hold.
	given, current tokens
	failure        error
	failedAt       time.Time
}

// New reads an auth-provider's config. path is the file that defines the user, or empty if there is none.
func New(config map[string]string, user, path string) (*Login, error) {
	for _, key := range []string{issuerKey, clientIDKey} {
		if config[key] == "" {
			return nil, fmt.Errorf("its oidc auth-provider has no %s", key)
		}
	}
	l := &Login{config: config, given: tokensIn(config), current: tokensIn(config)}
	if path != "" {
		l.file = &kubeconfigFile{path: path, user: user}
	}
	return l, nil
}

// Token returns an ID token that has not expired.
func (l *Login) Token(ctx context.Context) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current.validAt(time.Now()) {
		return l.current.ID, nil
	}
	if l.failure != nil && time.Since(l.failedAt) < failureRemembered {
		return "", l.failure
	}
	if err := l.renew(ctx); err != nil {
		failure := fmt.Errorf("%w: %s", ErrLogin, err.Error())
		if ctx.Err() == nil {
			l.failure = failure
			l.failedAt = time.Now()
		}
		return "", failure
	}
	return l.current.ID, nil
}

// renew takes up the tokens that another process has got, or else spends the refresh token.
func (l *Login) renew(ctx context.Context) error {
	unlock, err := lockSession(ctx, l.config[issuerKey], l.config[clientIDKey])
	if err != nil {
		return err
	}
	defer unlock()
	if stored, ok := l.file.read(l.config); ok {
		l.given = stored
	}
	aside := vaultOf(l.given)
	l.current = l.given
	if !l.given.validAt(time.Now()) {
		l.current = aside.read(l.given)
	}
	switch {
	case l.current.validAt(time.Now()):
		return nil
	case l.current.Refresh == "":
		return errors.New("its id-token has expired, and it has no refresh-token: log in again")
	}
	// Many issuers take a refresh token only once, so there must be a place for the next before this one is spent.
	if !l.file.isWritable() {
		if err := aside.write(l.current); err != nil {
			return fmt.Errorf("its id-token has expired, and a new token could be kept nowhere: give the kubeconfig as the path of a writable file (%w)", err)
		}
	}
	// Once the request has left, its answer is the only copy of the session, so not even Ctrl-C abandons it.
	fresh, err := refresh(context.WithoutCancel(ctx), l.config, l.current.Refresh)
	if err != nil {
		return err
	}
	l.current = fresh
	if err := l.keep(ctx, aside); err != nil {
		return fmt.Errorf("its new tokens could not be saved: log in again (%w)", err)
	}
	if fresh.ID == "" {
		return errors.New("the issuer's answer has no id_token: log in again with the scope openid")
	}
	return nil
}

// keep saves the current tokens in place of those that the kubeconfig gave, or else aside.
func (l *Login) keep(ctx context.Context, aside vault) error {
	if l.file.write(l.given, l.current) == nil {
		l.given = l.current
		aside.remove()
		return nil
	}
	if err := aside.write(l.current); err != nil {
		return err
	}
	if l.current.Refresh != l.given.Refresh {
		log.Warn(ctx, "the OIDC issuer replaced the kubeconfig's refresh token, and the kubeconfig can't be written. The new token is in %s, "+
			"where helmchain finds it, but kubectl and other machines may have to log in again. "+
			"Give the kubeconfig as the path of a writable file, or use an exec plugin.", aside.path)
	}
	return nil
}

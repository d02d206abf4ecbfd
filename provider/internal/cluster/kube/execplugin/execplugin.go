// Package execplugin logs in with a kubeconfig's credential plugin, which may wait for someone at a browser.
//
// client-go runs the plugin and keeps its credentials. Left to itself it does so in the middle of a request, where
// nothing can cancel it, the request's time runs out, and each waiting request starts a failed login again.
package execplugin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/transport"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

const (
	loginTimeout = 5 * time.Minute
	// A quicker login is not worth a message.
	noticeableLogin = 3 * time.Second
	// A failure is remembered for this long, so that the requests of one operation don't each run the plugin.
	failureRemembered = 5 * time.Second
)

// ErrLogin marks every failure to get credentials. It wraps no other error: a silent plugin is not an unreachable cluster.
var ErrLogin = errors.New("the kubeconfig's credential plugin")

// Credentials are the result of one login.
type Credentials struct {
	// Authorization is the header's value. It is empty with a client certificate, which client-go gives to TLS itself.
	Authorization string
	accepted      atomic.Bool
}

// Accepted notes that the cluster has taken the credentials, so that a later 401 means that they have expired.
func (c *Credentials) Accepted() { c.accepted.Store(true) }

// Login is one user's credential plugin.
type Login struct {
	command      string
	authenticate transport.WrapperFunc
	// overdue ends once a login has taken too long. client-go can neither stop that plugin nor start another.
	overdue context.Context
	giveUp  context.CancelFunc

	// turn is held by whoever uses the fields below.
	turn     chan struct{}
	current  *Credentials
	failure  error
	failedAt time.Time
}

// New takes the wrapper with which client-go adds the credentials of a command to a request.
func New(command string, authenticate transport.WrapperFunc) *Login {
	l := &Login{command: command, authenticate: authenticate, turn: make(chan struct{}, 1)}
	l.overdue, l.giveUp = context.WithCancel(context.Background())
	return l
}

// Credentials logs in if there are none, or they have expired. rejected is nil, or has just met a 401.
// If another login would not help, it is returned again. A login outlives ctx, so that the next caller gets it.
func (l *Login) Credentials(ctx context.Context, rejected *Credentials) (*Credentials, error) {
	var credentials *Credentials
	done := make(chan error, 1)
	go func() {
		var err error
		credentials, err = l.inTurn(ctx, rejected)
		done <- err
	}()
	select {
	case err := <-done:
		return credentials, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-l.overdue.Done():
		return nil, l.failed(fmt.Sprintf("did not finish its login in %s", loginTimeout))
	}
}

func (l *Login) inTurn(ctx context.Context, rejected *Credentials) (*Credentials, error) {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	if l.failure != nil && time.Since(l.failedAt) < failureRemembered {
		return nil, l.failure
	}
	defer time.AfterFunc(loginTimeout, l.giveUp).Stop()
	defer time.AfterFunc(noticeableLogin, func() {
		log.Info(ctx, "waiting up to %s for %v %s to log in", loginTimeout, ErrLogin, l.command)
	}).Stop()
	if rejected != nil && rejected.accepted.Load() && rejected == l.current {
		// A 401 is the only way to make client-go run the plugin before the credentials' time is up.
		_, _ = l.ask(http.StatusUnauthorized)
		l.current = nil
	}
	authorization, err := l.ask(http.StatusOK)
	if err != nil {
		l.failure = l.failed(describe(err))
		l.failedAt = time.Now()
		return nil, l.failure
	}
	if l.current == nil || l.current.Authorization != authorization {
		l.current = &Credentials{Authorization: authorization}
	}
	return l.current, nil
}

// describe leaves out the message of a parser, which may quote the credentials. client-go's errors have no types.
func describe(failure error) string {
	text := strings.TrimPrefix(failure.Error(), "getting credentials: ")
	if strings.HasPrefix(text, "decoding stdout") {
		return "printed no valid ExecCredential"
	}
	return "failed: " + text
}

// Rejection is the error for credentials that the cluster refuses even after a new login.
func (l *Login) Rejection() error {
	return l.failed("gave no credentials that the cluster still accepts")
}

func (l *Login) failed(how string) error {
	return fmt.Errorf("%w %s %s\nLog in first, as with `kubectl auth whoami`, and try again", ErrLogin, l.command, how)
}

// ask has client-go authenticate a request that goes nowhere, and gets the given answer.
func (l *Login) ask(answer status) (authorization string, err error) {
	request := &http.Request{Header: http.Header{}}
	response, err := l.authenticate(answer).RoundTrip(request)
	if err != nil {
		return "", err
	}
	return response.Request.Header.Get("Authorization"), response.Body.Close()
}

// status answers every request with itself.
type status int

func (s status) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: int(s), Body: http.NoBody, Request: request}, nil
}

package source

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	maxAttempts   = 5
	maxRetryAfter = 30 * time.Second
)

// statusError is a server's refusal. It leaves out the response's body, which may echo credentials.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func (e statusError) Error() string {
	message := fmt.Sprintf("the server answered %d %s", e.code, http.StatusText(e.code))
	if e.code == http.StatusUnauthorized || e.code == http.StatusForbidden {
		message += ": check the address, and the username and password in repositoryOpts or Helm's login for this host"
	}
	return message
}

func hasStatus(err error, code int) bool {
	var status statusError
	return errors.As(err, &status) && status.code == code
}

// transfer reads something once for all who ask with its key, with retries.
func (f *Fetcher) transfer(ctx context.Context, key string, read func() ([]byte, error)) ([]byte, error) {
	return f.downloads.Try(ctx, key, func() (data []byte, err error) {
		err = f.retry(ctx, func() (err error) {
			data, err = read()
			return err
		})
		return data, err
	})
}

// retry repeats a whole transfer, since a connection can also break in the middle of a body.
func (f *Fetcher) retry(ctx context.Context, transfer func() error) error {
	pause := f.firstRetry
	for attempt := 1; ; attempt++ {
		err := plain(transfer())
		if err == nil || !transient(err) {
			return err
		}
		if attempt == maxAttempts {
			return fmt.Errorf("%w (tried %d times)", err, attempt)
		}
		var status statusError
		errors.As(err, &status)
		select {
		case <-time.After(max(pause, min(status.retryAfter, maxRetryAfter))):
			pause *= 2
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// plain drops the addresses and bodies that libraries put in their errors, as these may hold secrets.
func plain(err error) error {
	var (
		refusal   *errcode.ErrorResponse
		untrusted x509.UnknownAuthorityError
		failure   *url.Error
	)
	switch {
	case errors.As(err, &refusal):
		return statusError{code: refusal.StatusCode}
	case errors.Is(err, errdef.ErrNotFound):
		return statusError{code: http.StatusNotFound}
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError{code: http.StatusUnauthorized}
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("the server does not use TLS: use http://, or set plainHttp for a registry")
	case errors.As(err, &untrusted):
		return fmt.Errorf("%w: set repositoryOpts.caFile", untrusted)
	case errors.As(err, &failure):
		return failure.Err
	}
	return err
}

func transient(err error) bool {
	var (
		status  statusError
		lookup  *net.DNSError
		network *net.OpError
		timeout net.Error
	)
	switch {
	case errors.As(err, &status):
		return status.code == http.StatusRequestTimeout || status.code == http.StatusTooManyRequests ||
			status.code >= 500 && status.code != http.StatusNotImplemented
	case errors.As(err, &lookup):
		return !lookup.IsNotFound
	case errors.As(err, &network):
		return network.Op != "remote error" // a TLS alert, such as a refused client certificate
	case errors.As(err, &timeout):
		return timeout.Timeout()
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

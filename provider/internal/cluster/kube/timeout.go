package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// An API server gives up on a request after a minute, and says so. One that is silent for longer is not merely slow.
const requestTimeout = 90 * time.Second

// errSilent is not ErrUnreachable, which may drop a release from the stack: this cluster was there a moment ago.
var errSilent = fmt.Errorf("the cluster has stopped answering for %.0fs", requestTimeout.Seconds())

// timed limits each request to requestTimeout. A watch or a log has that long to begin, and may then stay quiet.
// The Timeout of client-go's Config would cut those too.
type timed struct{ next http.RoundTripper }

func (t timed) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	overdue := time.AfterFunc(requestTimeout, func() { cancel(errSilent) })
	defer overdue.Stop()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err == nil && isStream(request) {
		return response, nil
	}
	defer cancel(nil)
	if err == nil {
		_, err = buffer(response)
	}
	switch {
	case err == nil:
		return response, nil
	case errors.Is(context.Cause(ctx), errSilent):
		// HTTP/2 doesn't pass on why a request was cancelled.
		return nil, errSilent
	}
	return nil, err
}

// buffer reads a response's body, and leaves it to be read again.
func buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}

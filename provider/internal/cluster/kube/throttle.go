package kube

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

const (
	// throttleTimeout only keeps a cluster that never relents from holding up a run for ever.
	throttleTimeout = 10 * time.Minute
	// A shorter delay is not worth a message.
	noticeableDelay = 3 * time.Second
)

// errThrottled is not ErrUnreachable, nor a verdict on the request.
var errThrottled = errors.New("the cluster is throttling requests (429 Too Many Requests)")

// throttled repeats a request for as long as the cluster answers 429, and waits as Retry-After asks.
// client-go would stop after ten tries, and count the wait against the request's timeout.
type throttled struct{ next http.RoundTripper }

func (t throttled) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	began := time.Now()
	for delay := firstDelay; ; delay = min(2*delay, lastDelay) {
		response, err := t.next.RoundTrip(request)
		if err != nil || !isThrottled(request, response) {
			return response, err
		}
		pause := max(retryAfter(response), wait.Jitter(delay, 0.2))
		total := time.Since(began) + pause
		if total > throttleTimeout {
			return nil, fmt.Errorf("%w, and would hold this one up for over %s: try again later, or lower the provider's qps", errThrottled, throttleTimeout)
		}
		if total > noticeableDelay {
			log.Warn(ctx, "%v, which slows this operation down", errThrottled)
		}
		if err := offTheClock(ctx, func() error { return Sleep(ctx, pause) }); err != nil {
			return nil, fmt.Errorf("%w, while %w", err, errThrottled)
		}
		if request, err = rewound(request); err != nil {
			return nil, err
		}
	}
}

// isThrottled reports a 429 that waiting will cure. An API server also gives one for a kind whose conversion webhook is down.
func isThrottled(request *http.Request, response *http.Response) bool {
	if response.StatusCode != http.StatusTooManyRequests {
		return false
	}
	body, _ := buffer(response) // The status is enough.
	return isRepeatable(request) && !webhookDown(string(body))
}

// retryAfter reads that header, which has seconds or a date. It is not positive if there is none.
func retryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(header, 10, 32)
	return time.Duration(seconds) * time.Second
}

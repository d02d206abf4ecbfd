package kube

import (
	"net/http"
	"sync/atomic"
	"time"
)

// clock follows the API server's, by the dates of its answers. Ours may be minutes off, as on a laptop or in a resumed VM.
type clock struct {
	next  http.RoundTripper
	ahead atomic.Int64
}

func (c *clock) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.ahead.Store(int64(time.Until(date)))
	}
	return response, nil
}

// Now is the API server's time, to the second, for comparing with the timestamps that it writes.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.clock.ahead.Load())) }

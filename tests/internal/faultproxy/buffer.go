package faultproxy

import (
	"bytes"
	"io"
	"net/http"
)

// BufferResponses holds back each response, headers and all, until the API server has ended it. nginx does that to as much
// of a watch as fits its buffer. Call it before the first request.
func (p *Proxy) BufferResponses() {
	p.upstream.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(body))
		return err
	}
}

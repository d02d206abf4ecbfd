package source

import (
	"context"
	"net/http"
	"net/url"
)

// File downloads a file that is no chart, once, with the same retries. Any status but 200 is an error.
func (f *Fetcher) File(ctx context.Context, address *url.URL, limit int64) ([]byte, error) {
	return f.downloads.get(ctx, keyOf("file", address.String()), func() (data []byte, err error) {
		err = f.get(ctx, address, access{}, http.Header{}, func(response *http.Response) (err error) {
			data, err = readAtMost(response.Body, response.ContentLength, limit)
			return err
		})
		return data, err
	})
}

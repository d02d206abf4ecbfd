package source

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/downloader"
)

// pluginTimeout bounds a whole download. Plugins print a file only once they have all of it, so silence is no sign of a stall.
const pluginTimeout = 10 * time.Minute

// needsPlugin reports an address whose scheme Helm leaves to its plugins.
func needsPlugin(address *url.URL) bool {
	return !slices.Contains([]string{"http", "https", "oci"}, address.Scheme)
}

// throughPlugin gets an address once. A failure isn't tried again, since an exit status doesn't say whether that would help.
func (f *Fetcher) throughPlugin(ctx context.Context, address *url.URL, with access, limit int64) ([]byte, error) {
	if !within(with.origin, address) {
		with = access{ca: with.ca, caFile: with.caFile}
	}
	text := address.String()
	if with.userinfo != "" && address.User == nil {
		text = strings.Replace(text, "://", "://"+with.userinfo+"@", 1)
	}
	return f.downloads.Try(ctx, keyOf(text, with), func() ([]byte, error) {
		plugin, err := f.plugins().For(address.Scheme)
		if err != nil {
			return nil, err
		}
		data, err := plugin.Get(ctx, downloader.Request{
			Address: text, Username: with.username, Password: with.password, Limit: limit, Timeout: f.pluginTimeout,
			Cert: downloader.File{Data: asText(with.cert), Path: with.certFile},
			Key:  downloader.File{Data: asText(with.key), Path: with.keyFile},
			CA:   downloader.File{Data: asText(with.ca), Path: with.caFile},
		})
		if errors.Is(err, command.ErrTooMuchOutput) {
			return nil, tooLarge(limit)
		}
		return data, err
	})
}

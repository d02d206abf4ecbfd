package kube

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/execplugin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/oidc"
)

func isLoginFailure(err error) bool {
	return errors.Is(err, oidc.ErrLogin) || errors.Is(err, execplugin.ErrLogin)
}

// A login that takes longer than this may be waiting for a network that is not there.
const slowLogin = 25 * time.Second

// logIn makes the first request. Without a network a login fails or hangs too, and then the news is that the cluster is unreachable.
func logIn(ctx context.Context, c *Client) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	doubt := time.AfterFunc(slowLogin, func() {
		if err := knock(ctx, c.config); err != nil {
			giveUp(err)
		}
	})
	defer doubt.Stop()
	// A cluster that has answered at all, if only with 429, is there.
	err := readVersion(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { doubt.Stop() }}), c)
	if isLoginFailure(err) {
		return cmp.Or(context.Cause(ctx), knock(ctx, c.config), err)
	}
	return err
}

// knock sends a request without credentials, and fails only if the network doesn't lead to the cluster.
func knock(ctx context.Context, config *rest.Config) error {
	anonymous := rest.AnonymousClientConfig(config)
	anonymous.Transport = config.Transport
	anonymous.Timeout = probeTimeout
	client, err := discovery.NewDiscoveryClientForConfig(anonymous)
	if err == nil {
		err = client.RESTClient().Get().AbsPath("/version").MaxRetries(0).Do(ctx).Error()
	}
	if !isNetworkDown(err) {
		return nil
	}
	return withoutURL(err)
}

// isNetworkDown is false for a closed port on this machine, where the login may be about to open a tunnel.
func isNetworkDown(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	switch {
	case !ok:
		return errors.Is(err, context.DeadlineExceeded)
	case failed.Op == "proxyconnect":
		return isNetworkDown(failed.Err)
	}
	address, _ := failed.Addr.(*net.TCPAddr)
	isLocal := address != nil && address.IP.IsLoopback()
	return failed.Op == "dial" && !isLocal
}

// withOIDC sends the ID token. The issuer has a time of its own, and its silence is not the cluster's.
type withOIDC struct {
	login *oidc.Login
	next  http.RoundTripper
}

func (w withOIDC) RoundTrip(request *http.Request) (*http.Response, error) {
	var token string
	if err := offTheClock(request.Context(), func() (err error) {
		token, err = w.login.Token(request.Context())
		return err
	}); err != nil {
		return nil, err
	}
	return transport.NewBearerAuthRoundTripper(token, w.next).RoundTrip(request)
}

// withPlugin sends a credential plugin's token. A request that finds it expired is sent again after a new login.
type withPlugin struct {
	login *execplugin.Login
	next  http.RoundTripper
}

func (w withPlugin) RoundTrip(request *http.Request) (*http.Response, error) {
	first, err := w.credentials(request, nil)
	if err != nil {
		return nil, err
	}
	response, err := w.send(request, first)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusUnauthorized || !isRepeatable(request) {
		return response, nil
	}
	_, _ = buffer(response) // The status is enough.
	second, err := w.credentials(request, first)
	switch {
	case err != nil:
		return nil, err
	case second == first:
		return response, nil
	}
	if request, err = rewound(request); err != nil {
		return nil, err
	}
	response, err = w.send(request, second)
	// In discovery, a 401 may come from the server behind an APIService.
	if err == nil && response.StatusCode == http.StatusUnauthorized && !isDiscovery(request) {
		_ = response.Body.Close()
		return nil, w.login.Rejection()
	}
	return response, err
}

func (w withPlugin) credentials(request *http.Request, rejected *execplugin.Credentials) (found *execplugin.Credentials, err error) {
	err = offTheClock(request.Context(), func() (err error) {
		found, err = w.login.Credentials(request.Context(), rejected)
		return err
	})
	return found, err
}

func (w withPlugin) send(request *http.Request, credentials *execplugin.Credentials) (*http.Response, error) {
	if credentials.Authorization != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", credentials.Authorization)
	}
	response, err := w.next.RoundTrip(request)
	if err == nil && response.StatusCode != http.StatusUnauthorized {
		credentials.Accepted()
	}
	return response, err
}

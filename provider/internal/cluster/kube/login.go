package kube

import (
	"errors"
	"net/http"

	"k8s.io/client-go/transport"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/execplugin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/oidc"
)

func isLoginFailure(err error) bool {
	return errors.Is(err, oidc.ErrLogin) || errors.Is(err, execplugin.ErrLogin)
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

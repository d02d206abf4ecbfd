package kube

import (
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/execplugin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/oidc"
)

// Transport carries any request to the cluster that a Client reads, and shares its login.
func Transport(c *Client) http.RoundTripper { return c.transport }

// newTransport gives each attempt at a request its credentials, then its guard, and only then its time to be answered.
// issuer is nil without an OIDC login.
func newTransport(config *rest.Config, issuer *oidc.Login) (http.RoundTripper, error) {
	settings, err := config.TransportConfig()
	if err != nil {
		return nil, err
	}
	// The only wrapper that a kubeconfig brings is that of its credential plugin, unless a token wins over it.
	plugin := settings.WrapTransport
	settings.WrapTransport = func(network http.RoundTripper) http.RoundTripper {
		next := guarded{timed{network}}
		switch {
		case issuer != nil:
			return withOIDC{issuer, next}
		case config.ExecProvider != nil && plugin != nil:
			return withPlugin{execplugin.New(config.ExecProvider.Command, plugin), next}
		}
		return next
	}
	authenticated, err := transport.New(settings)
	return retrying{throttled{authenticated}}, err
}

func isRepeatable(request *http.Request) bool { return request.Body == nil || request.GetBody != nil }

// rewound returns a request to send again.
func rewound(request *http.Request) (again *http.Request, err error) {
	again = request.Clone(request.Context())
	if request.GetBody != nil {
		again.Body, err = request.GetBody()
	}
	return again, err
}

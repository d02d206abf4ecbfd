package kube

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"k8s.io/client-go/discovery"
)

type discoveringKey struct{}

func discovering(ctx context.Context) context.Context {
	return context.WithValue(ctx, discoveringKey{}, true)
}

var groupVersionPath = regexp.MustCompile(`/apis/[^/]+/[^/]+$`)

// apiServiceDown reports the answer that a cluster gives for a group whose APIService is not available. Asking again
// would hold up every other group. If it is the API server that is down, client-go's second pass waits for it at /api.
func apiServiceDown(request *http.Request, response *http.Response) bool {
	return response.StatusCode == http.StatusServiceUnavailable &&
		request.Context().Value(discoveringKey{}) != nil && groupVersionPath.MatchString(request.URL.Path)
}

// Kubernetes 1.27 to 1.29 serve aggregated discovery only as v2beta1, which has the fields of v2 and which client-go
// no longer asks for. Without it each group is a request.
var acceptV2Beta1 = strings.Replace(discovery.AcceptV2, "v=v2;", "v=v2beta1;", 1)

// betaDiscovery also asks for v2beta1, and passes that off as v2.
type betaDiscovery struct{ next http.RoundTripper }

func (b betaDiscovery) RoundTrip(request *http.Request) (*http.Response, error) {
	accept := request.Header.Get("Accept")
	if !strings.Contains(accept, discovery.AcceptV2+",") {
		return b.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Accept", strings.Replace(accept, discovery.AcceptV2+",", discovery.AcceptV2+","+acceptV2Beta1+",", 1))
	response, err := b.next.RoundTrip(request)
	if err == nil {
		response.Header.Set("Content-Type", strings.Replace(response.Header.Get("Content-Type"), "v=v2beta1", "v=v2", 1))
	}
	return response, err
}

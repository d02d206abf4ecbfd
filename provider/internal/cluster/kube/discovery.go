package kube

import (
	"context"
	"net/http"
	"regexp"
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

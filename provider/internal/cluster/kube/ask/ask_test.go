package ask

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyWhatStoresNothingIsSent(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	const pods = "/api/v1/namespaces/shop/pods"
	for line, sent := range map[string]bool{
		"POST " + pods + "?dryRun=All":     true,
		"PATCH " + pods + "/a?dryRun=All":  true,
		"POST /proxy" + reviews[0]:         true,
		"POST " + pods:                     false,
		"PATCH " + pods + "/a?dryRun=":     false,
		"PUT " + reviews[0]:                false,
		"DELETE " + pods + "/a?dryRun=All": false,
	} {
		method, path, _ := strings.Cut(line, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
		require.NoError(t, err)
		response, err := storesNothing{server.Client().Transport}.RoundTrip(request)
		if assert.Equal(t, sent, err == nil, line) && sent {
			require.NoError(t, response.Body.Close())
		}
	}
}

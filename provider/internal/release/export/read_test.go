package export

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func settings(data string) object.Object {
	return clustertest.Object("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: ns}, data: " + data + "}")
}

func readerOf(server *clustertest.Server) Reader {
	return Reader{Cluster: server.Client, Release: object.Release{Name: "app", Namespace: "ns"}}
}

func queriesFor(keys ...string) map[string]Query {
	queries := map[string]Query{}
	for _, key := range keys {
		queries[key] = Query{Selector: object.Selector{Kind: "ConfigMap", Name: "settings"}, JSONPath: object.JSONPath(".data." + key)}
	}
	return queries
}

func TestTheExportsOfOneObjectShareARequest(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := clustertest.New(t, settings("{a: one, b: two, c: three}"))
	var requests atomic.Int32
	server.Intercept(func(clustertest.Request) error {
		requests.Add(1)
		return nil
	})
	reader := readerOf(server)
	queries := queriesFor("a", "b", "c")

	values, err := reader.Await(ctx, queries, time.Minute)
	require.NoError(t, err)
	assert.Equal(t, "three", values["c"].Text)
	assert.EqualValues(t, 1, requests.Swap(0))

	server.Put(settings("{a: one, b: other}"))
	assert.Equal(t, []string{"b"}, reader.Stale(ctx, values, queries, true))
	assert.EqualValues(t, 1, requests.Swap(0))

	present := reader.Present(ctx, queries, values)
	assert.Equal(t, "other", present["b"].Text)
	assert.NotContains(t, present, "c")
	assert.EqualValues(t, 1, requests.Swap(0))
}

func TestAnExportThatIsAwaitedIsReadAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		server := clustertest.New(t, settings("{early: one}"))
		time.AfterFunc(time.Second, func() { server.Put(settings("{early: one, late: two}")) })
		values, err := readerOf(server).Await(t.Context(), queriesFor("early", "late"), time.Minute)
		require.NoError(t, err)
		assert.Equal(t, "two", values["late"].Text)
	})
}

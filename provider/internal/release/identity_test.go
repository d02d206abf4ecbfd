package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestWhichClusterIsTheReleases(t *testing.T) {
	t.Parallel()
	withRecords := Observed{Readable: true, History: storage.History{{Labels: storage.Labels{storage.InstanceLabel: "i"}}}}
	empty := Observed{Readable: true}
	for name, c := range map[string]struct {
		now      Identity
		observed Observed
		named    bool
		same     bool
	}{
		"a new address":                     {Identity{Server: "b", UID: "1"}, empty, false, true},
		"rebuilt at its address":            {Identity{Server: "a", UID: "2"}, empty, false, false},
		"rebuilt, and named":                {Identity{Server: "a", UID: "2"}, empty, true, false},
		"a restored copy":                   {Identity{Server: "b", UID: "2"}, withRecords, false, false},
		"a restored copy that is named":     {Identity{Server: "b", UID: "2"}, withRecords, true, true},
		"no UID, its address":               {Identity{Server: "a"}, empty, false, true},
		"no UID, its records":               {Identity{Server: "b"}, withRecords, false, true},
		"no UID, and neither of those":      {Identity{Server: "b"}, empty, false, false},
		"no UID, and records can't be read": {Identity{Server: "b"}, Observed{}, false, true},
	} {
		s := Spec{Prior: &State{Instance: "i", Cluster: Identity{Server: "a", UID: "1"}}, Cluster: Cluster{Named: c.named}}
		assert.Equal(t, c.same, isSameCluster(s, c.observed, c.now), name)
	}
}

func TestTheWrongClusterIsRefusedWithTheWayOut(t *testing.T) {
	t.Parallel()
	client := clustertest.New(t, object.Key{GroupKind: object.Namespace, Name: "kube-system"}.Stub()).Client
	uid, err := client.UID(t.Context())
	require.NoError(t, err)
	storedOn := func(was Identity) error {
		return RequireOwnCluster(t.Context(), Spec{Driver: "secret", Prior: &State{Cluster: was}, Cluster: Cluster{Client: client}})
	}
	assert.NoError(t, storedOn(Identity{Server: "elsewhere", UID: uid}))
	for advice, server := range map[string]string{"deleteUnreachable": client.Server, "Switch back": "elsewhere"} {
		err := storedOn(Identity{Server: server, UID: "another"})
		assert.ErrorIs(t, err, ErrWrongCluster)
		assert.ErrorContains(t, err, advice)
	}
}

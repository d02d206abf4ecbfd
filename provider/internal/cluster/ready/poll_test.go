package ready

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
)

func (s *scene) establish(plural, kind string) {
	crd := clustertest.Object(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + plural + `.example.com},
  spec: {group: example.com, names: {plural: ` + plural + `, kind: ` + kind + `}, versions: [{name: v1}]}}`)
	clustertest.SetCondition(crd.Unstructured, "Established", "True")
	s.Put(crd)
}

func TestAWaitForAPIs(t *testing.T) {
	names := []string{"example.com/v1/Widget", "example.com/v1/Gadget"}
	within := func(s *scene, timeout time.Duration) Wait { return Wait{Cluster: s.Client, Timeout: timeout} }

	play(t, "lists all of them once, when the last has come", func(t *testing.T, s *scene) {
		s.at(0.55, func() { s.establish("widgets", "Widget") })
		s.at(2.05, func() { s.establish("gadgets", "Gadget") })
		before := s.Discoveries()
		require.NoError(t, within(s, time.Minute).APIs(s.ctx, names, nil))
		assert.InDelta(t, 2.1, time.Since(s.start).Seconds(), 0.06)
		assert.Equal(t, 1, s.Discoveries()-before)
		catalog, err := s.Client.Catalog(s.ctx)
		require.NoError(t, err)
		assert.True(t, catalog.Serves(names[1]), "the writes that follow go by this catalog")
	})
	play(t, "goes on if the last comes first", func(t *testing.T, s *scene) {
		s.establish("gadgets", "Gadget")
		s.at(20, func() { s.establish("widgets", "Widget") })
		require.NoError(t, within(s, time.Minute).APIs(s.ctx, names, nil))
		assert.InDelta(t, 20.5, time.Since(s.start).Seconds(), 0.6)
	})
	play(t, "names only those that are missing", func(t *testing.T, s *scene) {
		s.establish("widgets", "Widget")
		assert.EqualError(t, within(s, time.Second).APIs(s.ctx, names, nil), "the cluster doesn't serve example.com/v1/Gadget after 1s")
	})
	play(t, "ends at once with the first, if any will do", func(t *testing.T, s *scene) {
		s.establish("widgets", "Widget")
		require.NoError(t, within(s, time.Minute).AnyAPI(s.ctx, names))
		assert.Zero(t, time.Since(s.start))
	})
}

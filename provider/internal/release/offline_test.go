package release_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
)

func previewOffline(f *fixture, prior *release.State, v values) (*release.Prepared, error) {
	s := releasetest.Offline(f.Spec(prior, v))
	s.Previous = func() release.Previous { return release.Previous{Source: s.Source} }
	return release.Prepare(f.Context, s)
}

func TestOfflineAChartThatIsStillToBeHadNeedsNoSkeletons(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	prior := install(t, f, values{"colour": "red", "store": "8Gi"})
	prior.Skeletons = nil

	_, err := previewOffline(f, prior, values{"colour": "red", "store": "16Gi"})
	assert.ErrorContains(t, err, "volumeClaimTemplates")

	p, err := previewOffline(f, prior, values{"colour": "blue", "store": "8Gi"})
	require.NoError(t, err)
	assert.Empty(t, p.Review.Risks)
	assert.Contains(t, strings.Join(p.Review.NotChecked, "\n"), "restarts for them: StatefulSet shop/store")
}

func TestOfflineEachOfAChartsSecretsHasAStandIn(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	logins := []any{"blog", "database"}
	prior := install(t, f, values{"logins": logins, "store": "8Gi"})

	_, err := previewOffline(f, prior, values{"logins": logins, "store": "16Gi"})
	assert.ErrorContains(t, err, "volumeClaimTemplates")

	p, err := previewOffline(f, prior, values{"logins": append(logins, "new"), "store": "8Gi"})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(p.Review.NotChecked, "\n"), "the whole chart", "a Secret that was never deployed has none")
}

package release_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/deploy"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/releasetest"
)

func TestAStrictRiskStopsANewRevisionButNotOneThatHasBegun(t *testing.T) {
	t.Parallel()
	f := releasetest.New(t)
	lenient := f.Spec(install(t, f, withClaim), blue)
	lenient.Policy.Consent = plan.Consent{All: true}
	strict := lenient
	_, strict.Strict = validate.Combine(validate.Lists{Strict: []validate.Check{"data loss"}}, validate.Lists{})

	for _, mode := range []release.Mode{release.Preview, release.Preflight, release.Apply} {
		strict.Mode = mode
		_, err := release.Prepare(f.Context, strict)
		require.ErrorContains(t, err, "(an error by this Chart's strictChecks) [data loss]", mode)
	}

	f.Fail("patch ConfigMap shop/settings", 1, releasetest.Forbidden)
	failed, err := deploy.Update(f.Context, lenient)
	require.Error(t, err)
	strict.Prior = failed
	p, err := release.Prepare(f.Context, strict)
	require.NoError(t, err)
	assert.Equal(t, release.Resume, p.Action)
	assert.NotEmpty(t, p.Change.Losses())
}

package cli

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

func TestAPatternIsHeldAgainstEachComponentAroundARelease(t *testing.T) {
	t.Parallel()
	const (
		env     = "urn:pulumi:dev::shop::my:index:Env"
		part    = env + "$my:index:Part"
		chart   = part + "$helmchain:index:Chart"
		release = chart + "$helmchain:index:Release::web"
	)
	for _, c := range []struct {
		pattern string
		known   []resource.URN
		want    resource.URN
		how     naming
	}{
		{chart + "::web", nil, chart + "::web", certainly},
		{chart + "::db", nil, "", unnamed},
		{patternFor(release), nil, "", unnamed},
		{part + "::front", []resource.URN{part + "::front"}, part + "::front", certainly},
		{"**::front", []resource.URN{part + "::front"}, part + "::front", certainly},
		{part + "::back", []resource.URN{part + "::front"}, "", unnamed},
		{env + "::eu", []resource.URN{env + "::us", part + "::front"}, "", unnamed},
		// Of the outer one, only the type is known.
		{env + "::eu", []resource.URN{part + "::front"}, env + "::eu", byType},
		{"**:Env::eu", []resource.URN{part + "::front"}, env + "::eu", byType},
		{"**::eu", []resource.URN{part + "::front"}, env + "::eu", byName},
		{"**Chart**::db", nil, "", unnamed},
	} {
		got, how := namedAround(Patterns{c.pattern}, release, c.known)
		assert.Equal(t, []any{c.want, c.how}, []any{got, how}, c.pattern)
	}
	assert.True(t, Patterns{patternFor(release)}.Match(release))
}

package component

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestImageBuilders(t *testing.T) {
	const stack = "urn:pulumi:dev::shop::"
	assert.Equal(t, []string{"api", "push"}, imageBuilders([]string{
		stack + "my:app:Service$docker-build:index:Image::api",
		stack + "aws:eks/cluster:Cluster::cluster",
		stack + "helmchain:index:Chart::db",
		stack + "command:local:Command::push",
	}))
}

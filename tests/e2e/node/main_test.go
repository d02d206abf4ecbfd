// Package node tests what only a real kubelet can show. `make test-node` runs it, and CI the tests named TestSmoke….
package node

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/node"
)

func TestMain(m *testing.M) { node.Main(m) }

package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyRecentVersionsOfTheSameMajorSuit(t *testing.T) {
	assert.True(t, suits("etcd Version: 3.7.4\nGo Version: go1.26.0", "3.6.0"))
	assert.False(t, suits("etcd Version: 3.4.23\nGo Version: go1.26.0", "3.6.0"))
	assert.False(t, suits(`version.BuildInfo{Version:"v4.2.0"}`, "3.18.0"))
	assert.False(t, suits("unknown", "1.0.0"))
}

func TestEveryToolIsPinned(t *testing.T) {
	root, err := Checkout()
	require.NoError(t, err)
	ci, err := os.ReadFile(filepath.Join(root, ".ci", "run"))
	require.NoError(t, err)
	for tool, r := range catalog {
		if r.conda != "" {
			assert.Contains(t, string(ci), fmt.Sprintf(".ci/conda %s '%s'", tool, r.conda))
			continue
		}
		_, err := pinnedVersion(filepath.Join(root, "tests", "tools", r.folder), r.module)
		assert.NoError(t, err, tool)
	}
}

func TestAnAbsentVersionOfKubernetesIsNotReplacedByAnother(t *testing.T) {
	t.Setenv("HELMCHAIN_KUBE_APISERVER", "")
	t.Setenv("HELMCHAIN_KUBERNETES", "1.0")
	_, err := locate(APIServer)
	assert.ErrorContains(t, err, "kubernetes-server=1.0")
}

package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAClusterAsIfItRanAnotherVersion(t *testing.T) {
	t.Parallel()
	const (
		custom    = "example.com/v1beta1/Widget"
		oldCron   = "batch/v1beta1/CronJob"
		policy    = "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy"
		optional  = "networking.k8s.io/v1beta1/ServiceCIDR"
		forgotten = "policy/v1beta1/PodSecurityPolicy"
	)
	for name, row := range map[string]struct {
		runs, as, reports string
		has, lacks        []string
	}{
		"a removal":            {runs: "1.24.3", as: "1.25", reports: "v1.25.0", has: []string{custom}, lacks: []string{oldCron, forgotten, policy}},
		"the same minor":       {runs: "1.24.3", as: "1.24", reports: "v1.24.3", has: []string{oldCron, forgotten}},
		"a new API":            {runs: "1.29.1", as: "v1.30.2", reports: "v1.30.2", has: []string{policy, custom}},
		"an older version":     {runs: "1.30.1", as: "1.29", reports: "v1.29.0", lacks: []string{policy, oldCron}},
		"a beta that is on":    {runs: "1.32.0", as: "1.33", reports: "v1.33.0", has: []string{optional}},
		"that beta's end":      {runs: "1.32.0", as: "1.40", reports: "v1.40.0", lacks: []string{optional}},
		"the cluster's vendor": {runs: "v1.34.3-eks-1a2b", as: "1.36", reports: "v1.36.0-eks-1a2b"},
		"another vendor":       {runs: "v1.34.3-eks-1a2b", as: "v1.36.1+k3s1", reports: "v1.36.1+k3s1"},
	} {
		base, err := Offline(row.runs, []string{custom, optional, forgotten})
		require.NoError(t, err)
		assumed, err := base.As(row.as)
		require.NoError(t, err)
		m := New(assumed, nil).With(Dependency{})
		assert.Equal(t, row.reports, m.Version.GitVersion, name)
		assert.Same(t, base.Catalog, m.Catalog, "%s: reads go to the cluster as it is", name)
		for _, api := range row.has {
			assert.True(t, m.APIs.Serves(api), "%s: %s", name, api)
		}
		for _, api := range row.lacks {
			assert.False(t, m.APIs.Serves(api), "%s: %s", name, api)
		}
	}
}

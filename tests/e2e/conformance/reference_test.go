package conformance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// installWithHelm installs the charts with Helm 3 on a cluster of their own, and returns their records.
func installWithHelm(t *testing.T, charts corpus.Charts, results results) map[string]record {
	c := cluster.New(t, cluster.Options{NoWebhooks: true})
	defer c.Stop()
	addStandIns(t, c, charts)
	s := stack.New(t, c, stack.Options{NoProvider: true})
	records := map[string]record{}
	for _, chart := range charts {
		// Neither validation nor waiting changes the record, but a dependent chart needs its CRDs to be served.
		args := chart.HelmArgs("install", "--create-namespace", "--disable-openapi-validation", "--output", "json")
		if slices.ContainsFunc(charts, func(other corpus.Chart) bool { return slices.Contains(other.Needs, chart.Name) }) {
			args = append(args, "--wait")
		}
		var stdout strings.Builder
		command, err := s.Launch(tools.Helm3, &stdout, args...)
		require.NoError(t, err)
		stderr, err := command.Wait(t.Context())

		var r record
		if strings.Contains(stderr, "is invalid: data: Too long") {
			results.of(chart.Name).tooLargeForHelm = true
			require.NoError(t, json.Unmarshal([]byte(s.Helm(3, append(args, "--dry-run=server")...)), &r))
			applyForDependents(c.For(t).In(chart.Namespace), r.Manifest)
		} else {
			require.NoError(t, err, stderr)
			require.NoError(t, json.Unmarshal([]byte(stdout.String()), &r))
		}
		records[chart.Name] = r
	}
	return records
}

func applyForDependents(k *cluster.Kube, manifest string) {
	k.Apply(manifest)
	for _, d := range documentsOf(manifest) {
		if d.object().GetKind() == crdKind {
			k.WaitFor(crdKind, d.object().GetName(), cluster.Is("Established"))
		}
	}
}

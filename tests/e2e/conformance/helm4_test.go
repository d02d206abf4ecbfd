package conformance

import (
	"errors"
	"testing"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// runWithHelm4 installs a group with helmVersion 4, and compares its records with those of the Helm 4 CLI on another cluster.
func runWithHelm4(t *testing.T, subjects []*subject, results *results) {
	references := installWithHelm4(t, subjects)
	g := &group{t: t, subjects: subjects, results: results, cluster: cluster.New(t, clusterOptions)}
	addStandIns(t, g.cluster, subjects)
	g.helm = newHelm(t, g.cluster.Kubeconfig())
	g.helm.tool = tools.Helm4
	g.stack = stack.New(t, g.cluster, stack.Options{})
	g.stack.Timeout = 20 * time.Minute
	g.stack.Config("helmchain:helmVersion", "4")
	g.writeProgram((*subject).installed)
	outcomes := g.pulumi("up", "--skip-preview", "--continue-on-error")
	g.each(sameWithHelm4, func(s *subject) error {
		if refused := references[s.Name].Refused[helmInstall]; refused != "" {
			return errors.New(refused)
		}
		ours, err := recordOf(g.helm, s.Chart)
		if err == nil {
			_, err = ours.equals(references[s.Name].Installed, s.first.generated)
		}
		return errors.Join(err, outcomes[s.Name].did("create"))
	})
}

func installWithHelm4(t *testing.T, subjects []*subject) map[string]*reference {
	c := cluster.New(t, clusterOptions)
	defer c.Stop()
	addStandIns(t, c, subjects)
	h := helmsCluster{t, c.For(t), newHelm(t, c.Kubeconfig())}
	h.helm.tool = tools.Helm4
	references := map[string]*reference{}
	for _, s := range subjects {
		references[s.Name] = &reference{Refused: map[step]string{}}
		h.install(s, references[s.Name], subjects)
	}
	return references
}

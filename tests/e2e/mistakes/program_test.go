package mistakes_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// A contestant is a way to preview charts.
type contestant struct {
	title    string
	resource corpus.ResourceType
	offline  bool
	// viewer previews every row with the built-in view role.
	viewer bool
}

var helmchain = contestant{title: "helmchain", resource: corpus.Helmchain}

func (c contestant) isPeer() bool { return c.resource != corpus.Helmchain }

// A program is one contestant's stack for many trials. The names of a trial's resources start with its namespace.
type program struct {
	contestant
	t *testing.T
	s *stack.Stack
	// upgrades are the trials whose first version the stack has installed.
	upgrades []*trial
}

// newProgram writes the trials' charts, and installs the first version of each upgrade as an administrator.
func newProgram(t *testing.T, k *cluster.Kube, c contestant, trials []*trial) *program {
	t.Helper()
	p := &program{contestant: c, t: t, s: stack.New(t, k.Cluster, stack.Options{Peer: c.isPeer(), NoProvider: c.isPeer()})}
	for _, tr := range trials {
		tr.writeCharts(p.s)
		if tr.isUpgrade() {
			p.upgrades = append(p.upgrades, tr)
		}
	}
	p.write(p.resources(nil))
	p.s.Up("--skip-preview", "--parallel", parallel)
	// Only a bound claim may be resized.
	for _, tr := range p.upgrades {
		for _, claim := range tr.k.List("PersistentVolumeClaim", "") {
			tr.k.WaitFor("PersistentVolumeClaim", claim.GetName(), cluster.Has(".status.phase", "Bound"))
		}
	}
	if c.viewer {
		kubeconfig, user := k.Account("view", true)
		awaitRight(t, k, user, "pods")
		p.s.Kubeconfig(kubeconfig)
	}
	return p
}

// resources declares some trials. All other upgrades stay as they are installed, so that nothing is to be deleted.
func (p *program) resources(trials []*trial) (resources []string) {
	for _, tr := range p.upgrades {
		if !slices.Contains(trials, tr) {
			resources = append(resources, p.declare(tr.k.Namespace, p.inputs(tr, installedChart)))
		}
	}
	for _, tr := range trials {
		name := tr.k.Namespace
		var options []string
		if tr.dependency != "" {
			resources = append(resources, p.declare(name+"-base", p.inputs(tr, dependencyChart)))
			options = append(options, stack.DependsOn(name+"-base"))
		}
		if tr.kubeconfig != "" && p.isPeer() {
			resources = append(resources, stack.Declare("pulumi:providers:kubernetes", name+"-deployer", fmt.Sprintf("kubeconfig: %q", tr.kubeconfig)))
			options = append(options, stack.Using(name+"-deployer"))
		}
		resources = append(resources, p.declare(name, p.inputs(tr, appChart), options...))
	}
	return resources
}

// declare is stack.Chart for the contestant's type of resource.
func (p *program) declare(name, properties string, options ...string) string {
	return stack.Declare(string(p.resource), name, properties, options...)
}

func (p *program) inputs(tr *trial, chart string) string {
	inputs := fmt.Sprintf("chart: %s, name: %s, namespace: %s", tr.folder(chart), filepath.Base(chart), tr.k.Namespace)
	switch {
	case p.isPeer():
		// The v4 Chart would wait for a Service to have endpoints, which Helm doesn't.
		inputs += fmt.Sprintf(", skipAwait: %t", tr.isUpgrade())
	case tr.kubeconfig != "" && !p.viewer:
		inputs += fmt.Sprintf(", kubeconfig: %q", tr.kubeconfig)
	}
	return inputs
}

func (p *program) write(resources []string) {
	p.t.Helper()
	if p.offline {
		resources = append(slices.Clip(resources), "config: {helmchain:previewMode: {value: offline}}\n")
	}
	p.s.Resources(resources...)
}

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
	// providers holds the settings of each explicit provider. Trials share them, since each is a process.
	providers []string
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
		if settings := p.settings(tr); settings != "" && !slices.Contains(p.providers, settings) {
			p.providers = append(p.providers, settings)
		}
	}
	p.s.WantReport()
	if len(p.upgrades) > 0 {
		p.write(p.resources(nil))
		p.s.Up("--skip-preview", "--parallel", parallel)
	}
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
	for i, settings := range p.providers {
		if p.offline {
			settings += ", previewMode: offline"
		}
		resources = append(resources, stack.Provider(providerName(i), settings))
	}
	for _, tr := range p.upgrades {
		if !slices.Contains(trials, tr) {
			resources = append(resources, p.declare(tr.k.Namespace, p.inputs(tr, installedChart), p.using(tr)...))
		}
	}
	for _, tr := range trials {
		name := tr.k.Namespace
		options := p.using(tr)
		if tr.dependency != "" {
			resources = append(resources, p.declare(name+"-base", p.inputs(tr, dependencyChart), options...))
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

// settings returns those of the trial's provider, or nothing for the default one.
func (p *program) settings(tr *trial) string {
	if p.isPeer() {
		return ""
	}
	return tr.text(tr.variant, tr.provider)
}

func providerName(index int) string { return fmt.Sprint("provider-", index) }

// using returns the options that give a trial's resources their provider.
func (p *program) using(tr *trial) []string {
	if i := slices.Index(p.providers, p.settings(tr)); i >= 0 {
		return []string{stack.Using(providerName(i))}
	}
	return nil
}

// declare is stack.Chart for the contestant's type of resource.
func (p *program) declare(name, properties string, options ...string) string {
	return stack.Declare(string(p.resource), name, properties, options...)
}

func (p *program) inputs(tr *trial, chart string) string {
	inputs := fmt.Sprintf("chart: %s, name: %s, namespace: %s", tr.folder(chart), filepath.Base(chart), tr.k.Namespace)
	if tr.values != "" {
		inputs += ", values: " + tr.valuesOf(chart)
	}
	if tr.inputs != "" && chart != dependencyChart && !p.isPeer() {
		inputs += ", " + tr.text(tr.variant, tr.inputs)
	}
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

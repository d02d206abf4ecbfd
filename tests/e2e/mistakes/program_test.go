package mistakes_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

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

type props = map[string]any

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
func (p *program) resources(trials []*trial) props {
	resources := props{}
	for _, tr := range p.upgrades {
		if !slices.Contains(trials, tr) {
			resources[tr.k.Namespace] = p.chart(tr, installedChart, props{})
		}
	}
	for _, tr := range trials {
		name, options := tr.k.Namespace, props{}
		if tr.dependency != "" {
			resources[name+"-base"] = p.chart(tr, dependencyChart, props{})
			options["dependsOn"] = []string{"${" + name + "-base}"}
		}
		if tr.kubeconfig != "" && p.isPeer() {
			resources[name+"-deployer"] = props{"type": "pulumi:providers:kubernetes", "properties": props{"kubeconfig": tr.kubeconfig}}
			options["provider"] = "${" + name + "-deployer}"
		}
		resources[name] = p.chart(tr, appChart, options)
	}
	return resources
}

func (p *program) chart(tr *trial, chart string, options props) props {
	inputs := props{"chart": tr.folder(chart), "name": filepath.Base(chart), "namespace": tr.k.Namespace}
	switch {
	case p.isPeer():
		// The v4 Chart would wait for a Service to have endpoints, which Helm doesn't.
		inputs["skipAwait"] = tr.isUpgrade()
	case tr.kubeconfig != "" && !p.viewer:
		inputs["kubeconfig"] = tr.kubeconfig
	}
	return props{"type": p.resource, "properties": inputs, "options": options}
}

func (p *program) write(resources props) {
	p.t.Helper()
	sections := props{"resources": resources}
	if p.offline {
		sections["config"] = props{"helmchain:previewMode": props{"value": "offline"}}
	}
	text, err := yaml.Marshal(sections)
	require.NoError(p.t, err)
	p.s.Program(string(text))
}

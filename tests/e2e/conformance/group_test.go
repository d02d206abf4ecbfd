package conformance

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// A group is charts that share a stack and a cluster, so that each command checks them all.
type group struct {
	t       *testing.T
	charts  corpus.Charts
	surveys map[string]*survey
	results results
	cluster *cluster.Cluster
	stack   *stack.Stack
}

func runGroup(t *testing.T, charts corpus.Charts, surveys map[string]*survey, results results) {
	references := installWithHelm(t, charts, results)

	g := &group{t: t, charts: charts, surveys: surveys, results: results, stack: stack.New(t, nil, stack.Options{})}
	g.stack.Timeout = 20 * time.Minute
	g.stack.Env("PULUMI_ENABLE_STREAMING_JSON_PREVIEW", "true")
	g.writeProgram(false)
	offline := g.pulumi("preview")

	g.cluster = cluster.New(t, cluster.Options{NoWebhooks: true})
	g.stack.Kubeconfig(g.cluster.Kubeconfig())
	online := g.pulumi("preview")

	addStandIns(t, g.cluster, charts)
	g.install()
	created := g.liveObjects()
	g.each(offlinePreview, func(chart corpus.Chart) error { return listsExactly(offline[chart.Name], created[chart.Name]) })
	g.each(emptyPreview, func(chart corpus.Chart) error { return listsExactly(online[chart.Name], created[chart.Name]) })
	g.each(equalsHelm, func(chart corpus.Chart) (err error) {
		r, ours := results.of(chart.Name), recordOf(t, g.stack, chart)
		r.created = len(withoutHooks(created[chart.Name]))
		r.generated, err = ours.equals(references[chart.Name], surveys[chart.Name].generated)
		return errors.Join(err, ours.deployedAt(1))
	})
	g.staySteady()
	g.upgrade()
	g.destroy()
}

func (g *group) writeProgram(changed bool) {
	charts := slices.Clone(g.charts)
	for i, chart := range charts {
		charts[i].Inputs = map[string]any{}
		if s, ok := standIns[chart.Name]; ok && s.crds != "" {
			charts[i].Inputs["expectedCrds"] = s.expectedCRDs(g.t)
		}
		if changed {
			charts[i].Inputs["values"] = g.surveys[chart.Name].change.values()
		}
	}
	program, err := charts.Program(corpus.Helmchain)
	require.NoError(g.t, err)
	g.stack.Program(program)
}

// pulumi runs a command. If it fails, so does the test, which goes on so that the table shows the charts at fault.
func (g *group) pulumi(args ...string) map[string]outcome {
	start := time.Now()
	output, err := g.stack.Run(append(args, "--json")...)
	g.t.Logf("%s took %s", args[0], time.Since(start).Round(time.Second))
	outcomes := outcomesOf(output)
	if err != nil {
		var faults []error
		for _, o := range outcomes {
			faults = append(faults, o.faults...)
		}
		g.t.Errorf("%v\n%v\n%s", err, errors.Join(faults...), output[max(0, len(output)-1000):])
	}
	return outcomes
}

// each makes one check of every chart that has not failed to install.
func (g *group) each(c check, verify func(corpus.Chart) error) {
	for _, chart := range g.charts {
		r := g.results.of(chart.Name)
		if installed, tried := r.passed[installs]; tried && !installed {
			continue
		}
		err := verify(chart)
		r.record(c, err == nil)
		if err != nil {
			g.t.Errorf("%s: %s: %v", chart.Name, c, err)
		}
	}
}

func (g *group) install() {
	outcomes := g.pulumi("up", "--skip-preview", "--continue-on-error")
	g.each(installs, func(chart corpus.Chart) error { return outcomes[chart.Name].did("create") })
}

func (g *group) staySteady() {
	refreshed := g.pulumi("refresh", "--skip-preview", "--expect-no-changes")
	previewed := g.pulumi("preview", "--expect-no-changes")
	g.each(steady, func(chart corpus.Chart) error {
		if drift := refreshed[chart.Name].outputs.Drift; len(drift) > 0 {
			return fmt.Errorf("refresh found drift: %s", strings.Join(drift, "; "))
		}
		return errors.Join(refreshed[chart.Name].did("refresh", "same"), previewed[chart.Name].did("same"))
	})
}

func (g *group) upgrade() {
	g.writeProgram(true)
	// Apart, so that one chart's failed preview doesn't stop the others' upgrades.
	g.pulumi("preview")
	outcomes := g.pulumi("up", "--skip-preview", "--continue-on-error")
	live := g.liveObjects()
	g.each(upgrades, func(chart corpus.Chart) error {
		r := recordOf(g.t, g.stack, chart)
		faults := []error{outcomes[chart.Name].did("update"), r.deployedAt(2)}
		if !strings.Contains(string(r.Config), marker) {
			faults = append(faults, errors.New("the record lacks the changed value"))
		}
		for _, name := range g.surveys[chart.Name].change.reaches {
			if !slices.ContainsFunc(live[chart.Name], func(o *unstructured.Unstructured) bool {
				return o.GetKind()+" "+o.GetName() == name && strings.Contains(fmt.Sprint(o.Object), marker)
			}) {
				faults = append(faults, fmt.Errorf("%s lacks the changed value", name))
			}
		}
		return errors.Join(faults...)
	})
}

func (g *group) destroy() {
	playControllers(g.t, g.cluster, g.charts)
	outcomes := g.pulumi("destroy", "--skip-preview", "--continue-on-error")
	left := g.liveObjects()
	var all []*unstructured.Unstructured
	for _, objects := range left {
		all = append(all, objects...)
	}
	g.each(destroys, func(chart corpus.Chart) error {
		reasons := map[string]int{}
		g.results.of(chart.Name).left = reasons
		faults := []error{outcomes[chart.Name].did("delete")}
		for _, o := range left[chart.Name] {
			if reason, err := whyLeft(o, g.fromFolder(chart, o), all); err == nil {
				reasons[reason]++
			} else {
				faults = append(faults, err)
			}
		}
		return errors.Join(faults...)
	})
	for _, o := range left[""] {
		assert.Fail(g.t, "destroy left "+describe(o))
	}
}

func (g *group) fromFolder(chart corpus.Chart, o *unstructured.Unstructured) bool {
	return o.GetKind() == crdKind && slices.Contains(g.surveys[chart.Name].folderCRDs, o.GetName()) && releaseOf(o) == ""
}

// liveObjects returns what the provider has created, by chart. Records, locks and strays come under no name. The
// namespaces that createNamespace made are left out: as with Helm, they belong to no release.
func (g *group) liveObjects() map[string][]*unstructured.Unstructured {
	byChart := map[string][]*unstructured.Unstructured{}
	for _, o := range createdAndLive(g.t, g.cluster) {
		owner := releaseOf(o)
		if owner == "" && o.GetKind() == "Namespace" &&
			slices.ContainsFunc(g.charts, func(chart corpus.Chart) bool { return chart.Namespace == o.GetName() }) {
			continue
		}
		// Hooks and crds/ carry no release.
		for _, chart := range g.charts {
			if owner == "" && slices.Contains(g.surveys[chart.Name].objects, identify(o, "")) {
				owner = chart.Name
			}
		}
		byChart[owner] = append(byChart[owner], o)
	}
	return byChart
}

func withoutHooks(objects []*unstructured.Unstructured) sets.Set[string] {
	names := sets.New[string]()
	for _, o := range objects {
		if o.GetAnnotations()[hookAnnotation] == "" {
			names.Insert(describe(o))
		}
	}
	return names
}

var addition = regexp.MustCompile(`(?m)^\s*\+ (\w+ \S+)`)

// listsExactly checks that a preview passed, and listed the objects that were then created.
func listsExactly(preview outcome, created []*unstructured.Unstructured) error {
	if err := preview.did("create"); err != nil {
		return err
	}
	listed, made := sets.New[string](), withoutHooks(created)
	for _, match := range addition.FindAllStringSubmatch(preview.messages, -1) {
		listed.Insert(match[1])
	}
	if !listed.Equal(made) || len(made) == 0 {
		return fmt.Errorf("listed and not created: %q; created and not listed: %q", sets.List(listed.Difference(made)), sets.List(made.Difference(listed)))
	}
	return nil
}

package conformance

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var clusterOptions = cluster.Options{NoWebhooks: true, SpareCPU: true}

// A group is subjects that share a stack and a cluster, so that each command checks them all.
type group struct {
	t          *testing.T
	subjects   []*subject
	references map[string]*reference
	results    *results
	cluster    *cluster.Cluster
	stack      *stack.Stack
	// helm reads our records.
	helm helm
	// firstRecords and firstObjects are what the install made.
	firstRecords map[string]record
	firstObjects map[string][]*unstructured.Unstructured
}

func runGroup(t *testing.T, subjects []*subject, results *results) {
	start := time.Now()
	g := &group{t: t, subjects: subjects, results: results, references: referencesOf(t, subjects), firstRecords: map[string]record{}}
	t.Logf("Helm took %s", time.Since(start).Round(time.Second))
	g.each(helmAgrees, func(s *subject) error {
		results.note(s, func(r *result) { r.tooLargeForHelm = g.references[s.Name].TooLarge })
		reference, expected := g.references[s.Name], refusalOf(s)
		return errors.Join(reference.refusedOnly(expected.Helm), reference.deleted(expected.Deletes))
	})

	g.stack = stack.New(t, nil, stack.Options{})
	g.stack.Timeout = 20 * time.Minute
	g.stack.Env("PULUMI_ENABLE_STREAMING_JSON_PREVIEW", "true")
	g.install()
	// A current version is checked for changes once after it was installed, and once after it was upgraded to.
	if slices.ContainsFunc(subjects, func(s *subject) bool { return s.fromOlder }) {
		g.upgrade()
		g.staySteady()
	} else {
		g.staySteady()
		g.upgrade()
	}
	g.destroy()
}

// A revision gives the chart and inputs that the program has for a subject.
type revision func(*subject) corpus.Chart

func (g *group) writeProgram(of revision) {
	var charts corpus.Charts
	for _, s := range g.subjects {
		chart := of(s)
		inputs := map[string]any{}
		maps.Copy(inputs, chart.Inputs)
		if standIn := standIns[s.Name]; standIn.crds != "" {
			inputs["expectedCrds"] = standIn.expectedCRDs(g.t)
		}
		chart.Inputs = inputs
		charts = append(charts, chart)
	}
	program, err := charts.Program(corpus.Helmchain)
	require.NoError(g.t, err)
	g.stack.Program(program)
}

// pulumi runs a command. If it fails, so does the test, which goes on so that the report shows the charts at fault.
func (g *group) pulumi(args ...string) map[string]outcome {
	outcomes, err := g.tryPulumi(args...)
	if err != nil {
		g.t.Error(err)
	}
	return outcomes
}

func (g *group) tryPulumi(args ...string) (map[string]outcome, error) {
	start := time.Now()
	output, err := g.stack.Run(append(args, "--json")...)
	g.t.Logf("%s took %s", args[0], time.Since(start).Round(time.Second))
	outcomes := outcomesOf(output)
	if err != nil {
		for _, o := range outcomes {
			err = errors.Join(append([]error{err}, o.faults...)...)
		}
		err = fmt.Errorf("%w\n%s", err, output[max(0, len(output)-1000):])
	}
	return outcomes, err
}

// errNotChecked is the verdict of a check that doesn't apply to a subject.
var errNotChecked = errors.New("not checked")

// each makes one check of every subject that has not failed to install.
func (g *group) each(c check, verify func(*subject) error) {
	for _, s := range g.subjects {
		if g.results.failed(s, installs) {
			continue
		}
		err := verify(s)
		if errors.Is(err, errNotChecked) {
			continue
		}
		g.results.record(s, c, err == nil)
		if err != nil {
			g.t.Errorf("%s: %s: %v", s, c, err)
		}
	}
}

func (g *group) liveObjects() map[string][]*unstructured.Unstructured {
	return createdBy(g.t, g.cluster, g.subjects)
}

func (g *group) install() {
	g.writeProgram((*subject).installed)
	offline := g.pulumi("preview")

	g.cluster = cluster.New(g.t, clusterOptions)
	g.helm = newHelm(g.t, g.cluster.Kubeconfig())
	g.stack.Kubeconfig(g.cluster.Kubeconfig())
	online := g.pulumi("preview")

	addStandIns(g.t, g.cluster, g.subjects)
	outcomes := g.pulumi("up", "--skip-preview", "--continue-on-error")
	g.each(installs, func(s *subject) error { return outcomes[s.Name].did("create") })
	g.firstObjects = g.liveObjects()
	g.each(offlinePreview, func(s *subject) error { return listsExactly(offline[s.Name], g.firstObjects[s.Name]) })
	g.each(emptyPreview, func(s *subject) error {
		warnings := map[string]int{}
		for _, found := range online[s.Name].findings() {
			g.t.Log(found[0])
			warnings[found[1]]++
		}
		g.results.note(s, func(r *result) { r.warnings = warnings })
		return listsExactly(online[s.Name], g.firstObjects[s.Name])
	})
	g.each(sameRecord, func(s *subject) error {
		ours, err := recordOf(g.helm, s.Chart)
		if err != nil {
			return err
		}
		g.firstRecords[s.Name] = ours
		_, err = ours.equals(g.references[s.Name].Installed, s.first.generated)
		return errors.Join(err, ours.deployedAt(1))
	})
}

func (g *group) staySteady() {
	refreshed := g.pulumi("refresh", "--skip-preview", "--expect-no-changes")
	previewed := g.pulumi("preview", "--expect-no-changes")
	g.each(steady, func(s *subject) error {
		if drift := refreshed[s.Name].outputs.Drift; len(drift) > 0 {
			return fmt.Errorf("refresh found drift: %s", strings.Join(drift, "; "))
		}
		return errors.Join(refreshed[s.Name].did("refresh", "same"), previewed[s.Name].did("same"))
	})
}

package lifecycle

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const (
	faultRate = 0.15
	cutRate   = 0.5
	// Starting Pulumi costs far more than one release does, so seeds share a stack.
	seedsPerStack = 10
	// A stack spends most of its time waiting for Leases to expire, so several run at once whatever -parallel says.
	stacksAtOnce = 5
)

// operation is a step in the life of the fault test's chart.
type operation struct {
	name, values string
	command      []string
}

var operations = []operation{{"install", "{second: false}", up}, {"upgrade", "{second: true}", up}, {"destroy", "{second: true}", destroy}}

// faultChart's upgrade adds a CRD field and uses it, rolls the workload, adds one object and prunes two.
func faultChart() map[string]string {
	const group = "{{ .Release.Namespace }}.example.com"
	manifests := []string{
		e2e.WidgetCRD(group, "{type: object, properties: {size: {type: string} {{ if .Values.second }}, color: {type: string} {{ end }} }}"),
		e2e.Widget(group, "main", "{size: big {{ if .Values.second }}, color: red {{ end }} }"),
		e2e.ConfigMap("config", `{second: "{{ .Values.second }}"}`),
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}",
		"{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: fixed}}",
		when(".Values.second", e2e.Deployment("web", healthy), e2e.ConfigMap("added", "{}")),
		when("not .Values.second", e2e.Deployment("web", ""), e2e.ConfigMap("pruned", "{}"), e2e.Widget(group, "pruned", "{}")),
	}
	for _, event := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"} {
		manifests = append(manifests, e2e.Job(event, "{helm.sh/hook: "+event+", helm.sh/hook-delete-policy: hook-succeeded}", healthy))
	}
	return templates(manifests...)
}

// subject is one release, with a namespace and a proxy of its own.
type subject struct {
	seed  uint64
	k     *cluster.Kube
	proxy *faultproxy.Proxy
}

func newSubject(t *testing.T, seed int) subject {
	k := shared.Kube(t)
	return subject{seed: uint64(seed), k: k, proxy: faultproxy.New(t, k.Cluster)}
}

func declareSubjects(s *stack.Stack, op operation, subjects ...subject) {
	s.Chart("app", faultChart())
	var charts []string
	for _, one := range subjects {
		inputs := fmt.Sprintf("chart: ./app, name: app, namespace: %s, values: %s, kubeconfig: %q", one.k.Namespace, op.values, one.proxy.Kubeconfig)
		charts = append(charts, stack.Chart(fmt.Sprint("seed-", one.seed), inputs))
	}
	s.Resources(charts...)
}

// reference is what a run without faults does.
type reference struct {
	// steps and states are by operation.
	steps     []int
	states    []clusterState
	creations []string
	hooks     []string
}

func cleanRun(t *testing.T, jobs *completions) reference {
	var clean reference
	one := newSubject(t, 0)
	s := stack.New(t, nil, stack.Options{})
	for _, op := range operations {
		counter := newTripwire(0, faultproxy.None)
		one.proxy.Intercept(counter.decide)
		declareSubjects(s, op, one)
		s.Must(op.command...)
		clean.steps = append(clean.steps, counter.steps())
		clean.states = append(clean.states, observe(t, one.k))
	}
	clean.creations = creations(writes(one.k))
	clean.hooks = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"}

	// Being equal to the clean run means something only if that run is right.
	installed, upgraded, destroyed := clean.states[0], clean.states[1], clean.states[2]
	require.Contains(t, installed.Objects, "widgets/pruned")
	require.NotContains(t, upgraded.Objects, "widgets/pruned")
	require.Contains(t, upgraded.Objects["widgets/main"], "red")
	require.NotEqual(t, installed.Objects["deployments/web"], upgraded.Objects["deployments/web"])
	require.Equal(t, []string{"deployed"}, upgraded.Current)
	require.Equal(t, clusterState{Objects: map[string]string{}}, destroyed)
	require.Contains(t, clean.creations, "create deployments/web")
	require.Equal(t, clean.hooks, jobs.in(one.k, len(clean.hooks)))
	return clean
}

func TestFaultsAndKillsLeaveTheClusterAsACleanRunDoes(t *testing.T) {
	t.Parallel()
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("HELMCHAIN_SOAK_SEEDS"), "3"))
	require.NoError(t, err)
	require.Positive(t, seeds)
	jobs := watchCompletions(t, shared.Kube(t).Cluster)
	clean := cleanRun(t, jobs)
	t.Logf("install, upgrade and destroy each have %v writes to be killed at", clean.steps)

	var running sync.WaitGroup
	slots := make(chan struct{}, stacksAtOnce)
	for first := 1; first <= seeds; first += seedsPerStack {
		last := min(first+seedsPerStack-1, seeds)
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprintf("seeds-%d-%d", first, last), func(t *testing.T) { faultyRun(t, clean, jobs, first, last) })
		})
	}
	running.Wait()
}

// killPoint deals seeds a shuffled deck of all the points, just before and just after each write, so that none is missed.
func killPoint(seed uint64, operation, steps int) *tripwire {
	points := uint64(2 * steps)
	deck := rand.New(rand.NewPCG((seed-1)/points, uint64(operation))).Perm(2 * steps)
	point := deck[(seed-1)%points]
	return newTripwire(1+point/2, []faultproxy.Fault{faultproxy.DropBefore, faultproxy.DropAfter}[point%2])
}

func faultyRun(t *testing.T, clean reference, jobs *completions, first, last int) {
	var subjects []subject
	for seed := first; seed <= last; seed++ {
		one := newSubject(t, seed)
		one.proxy.Inject(faultproxy.Faults{Seed: one.seed, Rate: faultRate, CutRate: cutRate})
		subjects = append(subjects, one)
	}
	s := stack.New(t, nil, stack.Options{})
	for i, op := range operations {
		wires := make([]*tripwire, len(subjects))
		for j, one := range subjects {
			wires[j] = killPoint(one.seed, i, clean.steps[i])
			t.Cleanup(wires[j].open)
			one.proxy.Intercept(wires[j].decide)
		}
		declareSubjects(s, op, subjects...)
		run := s.Start(op.command...)
		for j, wire := range wires {
			until(t, subjects[j].k, run, fmt.Sprintf("the %s of seed %d reached its kill point", op.name, subjects[j].seed), wire.tripped)
		}
		run.KillProvider()
		run.Fails()
		for _, wire := range wires {
			wire.open()
		}

		// The random faults go on, and one more run must be enough.
		s.Must(op.command...)
		for j, one := range subjects {
			assert.Equal(t, clean.states[i], observe(t, one.k), "seed %d, %s killed at %s", one.seed, op.name, wires[j])
			t.Logf("seed %d: %s killed at %s", one.seed, op.name, wires[j])
		}
	}

	requests := subjects[0].k.Requests(cluster.AdminUser)
	for _, one := range subjects {
		assert.Equal(t, clean.creations, creations(writesIn(one.k.Namespace, requests)), "objects that seed %d created", one.seed)
		assert.Equal(t, 1, crdCreations("widgets."+e2e.Group(one.k), requests), "CRDs that seed %d created", one.seed)
		assert.Equal(t, clean.hooks, jobs.in(one.k, len(clean.hooks)), "hooks that seed %d ran to their end", one.seed)
		counts := one.proxy.Counts()
		assert.Positive(t, counts.Faults[faultproxy.Throttle]+counts.Faults[faultproxy.ServerError], "seed %d", one.seed)
		t.Logf("seed %d: %d requests, faults %v", one.seed, counts.Requests, counts.Faults)
	}
}

package parity

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/livediff"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const (
	seedsPerStack   = 5
	upgradesPerSeed = 6
	editsPerUpgrade = 10
)

func TestRandomEditsEndUpAsWithHelm(t *testing.T) {
	t.Parallel()
	seeds := seedsPerStack
	if text := os.Getenv("HELMCHAIN_SOAK_SEEDS"); text != "" {
		var err error
		seeds, err = strconv.Atoi(text)
		require.NoError(t, err)
	}
	for first := 0; first < seeds; first += seedsPerStack {
		t.Run(strconv.Itoa(first), func(t *testing.T) {
			assert.Empty(t, runSeeds(t, "", first, min(seedsPerStack, seeds-first)))
		})
	}
}

func TestRandomEditsCatchTheFirstRelease(t *testing.T) {
	assert.Contains(t, runSeeds(t, "0a56635", 0, 3), "ours is")
}

// runSeeds takes some seeds through one stack side by side, and returns the first disagreements with Helm.
func runSeeds(t *testing.T, plugin string, first, count int) string {
	k, s := shared.New(t)
	require.NoError(t, s.UseProvider(plugin))
	group, _ := widgets(k)
	var sequences []*sequence
	var charts []string
	for seed := first; seed < first+count; seed++ {
		q := &sequence{
			t: t, s: s, name: fmt.Sprint("seed", seed), random: rand.New(rand.NewPCG(uint64(seed), 0)),
			ours: shared.Kube(t), helms: shared.Kube(t), subjects: subjects(group), chart: map[place]string{}, editors: map[place]string{},
		}
		sequences = append(sequences, q)
		charts = append(charts, stack.Chart(q.name, "chart: ./"+q.name+", skipAwait: true, namespace: "+q.ours.Namespace))
	}
	s.Resources(charts...)
	for round := range upgradesPerSeed + 1 {
		for _, q := range sequences {
			q.edit(round)
			q.deployWithHelm()
		}
		output, err := s.Run(append(up, "--continue-on-error")...)
		for _, q := range sequences {
			deployed := slices.Contains(stack.History(q.ours, q.name), fmt.Sprint(round+1, " deployed"))
			if differences := q.compare(); deployed && len(differences) > 0 {
				return fmt.Sprintf("%s:\n%s\nafter:\n%s", q.name, strings.Join(differences, "\n"), strings.Join(q.log, "\n"))
			}
		}
		if err != nil {
			return output
		}
	}
	// What an upgrade leaves is no drift.
	if output, err := s.Run("preview", "--refresh", "--expect-no-changes"); err != nil {
		return output
	}
	return ""
}

// place is a slot of a subject. With no path, it stands for the subject's presence in the chart.
type place struct {
	subject int
	path    string
}

// sequence is one seed's chart, deployed by us into one namespace and by Helm into another.
type sequence struct {
	t           *testing.T
	s           *stack.Stack
	name        string
	random      *rand.Rand
	ours, helms *cluster.Kube
	subjects    []subject
	// chart holds the values that the chart has, and before those of the last revision.
	chart, before map[place]string
	// editors holds who last changed a value that the chart has not written since.
	editors map[place]string
	// found holds each subject as it was just before the upgrade.
	found []*unstructured.Unstructured
	log   []string
}

func pick[T any](q *sequence, options ...T) T { return options[q.random.IntN(len(options))] }

func (q *sequence) pickSlot() (place, slot) {
	var places []place
	var slots []slot
	for i, subject := range q.subjects {
		for _, s := range append(slices.Clone(subject.slots), slot{}) {
			places, slots = append(places, place{i, s.path}), append(slots, s)
		}
	}
	i := q.random.IntN(len(places))
	return places[i], slots[i]
}

func (q *sequence) note(who string, at place, value string) {
	subject := q.subjects[at.subject]
	q.log = append(q.log, fmt.Sprintf("%s: %s %s %s = %s", who, subject.kind, subject.name, at.path, value))
}

func (q *sequence) edit(round int) {
	q.before = maps.Clone(q.chart)
	q.log = append(q.log, fmt.Sprint("-- revision ", round+1))
	edits := editsPerUpgrade
	if round == 0 {
		edits *= 3
		for i := range q.subjects {
			q.chart[place{i, ""}] = "present"
		}
	}
	for range edits {
		q.editChart()
		if round > 0 {
			q.editOutside()
		}
	}
	q.found = nil
	manifests := []string{fmt.Sprint("# ", round)}
	for i, subject := range q.subjects {
		q.found = append(q.found, q.ours.Get(subject.kind, subject.name))
		if q.chart[place{i, ""}] != "" {
			text, err := json.Marshal(q.manifest(i))
			require.NoError(q.t, err)
			manifests = append(manifests, strings.ReplaceAll(string(text), "{{", "{ {"))
		}
	}
	q.s.Templates(q.name, e2e.Documents(manifests...))
}

func (q *sequence) editChart() {
	at, s := q.pickSlot()
	value := pick(q, append(slices.Clone(s.chart), absent)...)
	if at.path == "" {
		value = pick(q, "present", "present", absent)
	}
	if q.chart[at] = value; value == absent {
		delete(q.chart, at)
	}
	q.note("chart", at, value)
}

func (q *sequence) editOutside() {
	at, s := q.pickSlot()
	subject := q.subjects[at.subject]
	if at.path != "" && s.outside == nil || q.ours.Get(subject.kind, subject.name) == nil {
		return
	}
	manager, value := pick(q, "kubectl-edit", "operator"), pick(q, slices.Concat(s.outside, s.outside, []string{absent})...)
	if at.path == "" {
		value = pick(q, "unmarked", "unmarked", absent)
	}
	q.note(manager, at, value)
	for _, k := range []*cluster.Kube{q.ours, q.helms} {
		if at.path == "" && value == absent {
			k.Delete(subject.kind, subject.name)
			continue
		}
		rewrite(q.t, k, subject.kind, subject.name, manager, func(live *unstructured.Unstructured) {
			if at.path == "" {
				unmark(live)
				return
			}
			if !assert.ObjectsAreEqual(lookup(live.Object, at.path), decode(value)) {
				q.editors[at] = manager
			}
			live.Object = assign(live.Object, at.path, decode(value), value != absent).(map[string]any)
		})
	}
}

func (q *sequence) manifest(i int) map[string]any {
	subject := q.subjects[i]
	content := assign(decode(subject.base), "metadata/name", subject.name, true)
	for _, s := range subject.slots {
		if value, set := q.chart[place{i, s.path}]; set {
			content = assign(content, s.path, decode(value), true)
		}
	}
	return content.(map[string]any)
}

func (q *sequence) deployWithHelm() {
	args := []string{"upgrade", "--install", q.name, q.name, "--namespace", q.helms.Namespace}
	if output, err := q.s.StartHelm(3, args...).Wait(); err != nil {
		// Its patch library can't express some changes to a list with repeated keys.
		require.Contains(q.t, output, `cannot patch "repeats"`, strings.Join(q.log, "\n"))
		q.helms.Delete("Deployment", "repeats")
		q.s.Helm(3, args...)
	}
}

// compare first makes in Helm's namespace the differences that the docs promise. No other may remain.
func (q *sequence) compare() (differences []string) {
	for i, subject := range q.subjects {
		rewrite(q.t, q.helms, subject.kind, subject.name, "helm", func(live *unstructured.Unstructured) {
			for _, s := range subject.slots {
				q.improve(live, place{i, s.path})
			}
		})
		content := func(k *cluster.Kube) map[string]any {
			if live := k.Get(subject.kind, subject.name); live != nil {
				return live.Object
			}
			return nil
		}
		for _, line := range livediff.Compare(content(q.ours), content(q.helms)) {
			differences = append(differences, subject.kind+" "+subject.name+" "+line)
		}
	}
	maps.DeleteFunc(q.editors, func(at place, _ string) bool {
		return q.found[at.subject] == nil || q.chart[at] != q.before[at] && !q.hasFilledPlaceholder(at)
	})
	return differences
}

// Package walk takes stacks on seeded random walks through the CLI, and checks after each step that no data was lost by surprise.
package walk

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

const stepsPerWalk = 7

func TestRandomWalksLoseNoDataBySurprise(t *testing.T) {
	t.Parallel()
	seeds := 3
	if text := os.Getenv("HELMCHAIN_SOAK_SEEDS"); text != "" {
		var err error
		seeds, err = strconv.Atoi(text)
		require.NoError(t, err)
	}
	for seed := range seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			w := newWalk(t, uint64(seed), "")
			for range stepsPerWalk {
				w.step()
			}
			w.finish()
			assert.Empty(t, w.faults, strings.Join(w.log, "\n"))
		})
	}
}

func TestRandomWalksCatchTheFaultsOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	for seed, fault := range map[uint64]string{9: "rename: lost", 2: "adopt, failing: lost"} {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			w := newWalk(t, seed, "0a56635")
			for i := 0; i < stepsPerWalk && len(w.faults) == 0; i++ {
				w.step()
			}
			assert.Contains(t, strings.Join(w.faults, "\n"), fault, strings.Join(w.log, "\n"))
		})
	}
}

// walk is one stack, and what its user believes of it.
type walk struct {
	t *testing.T
	k *cluster.Kube
	s *stack.Stack
	*user
	// bystanders describes each object that the stack never made.
	bystanders map[string]string
	faults     []string
	log        []string
}

func newWalk(t *testing.T, seed uint64, plugin string) *walk {
	k, s := shared.New(t)
	require.NoError(t, s.UseProvider(plugin))
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	w := &walk{t: t, k: k, s: s, user: newUser(seed)}
	group := e2e.Group(k)
	s.Templates("app", template(group)...)
	k.Apply(e2e.Documents(e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "theirs", "{}"), e2e.Claim("theirs"), pullSecret,
		"{apiVersion: v1, kind: Namespace, metadata: {name: "+k.Namespace+"-theirs}}"))
	w.bystanders = w.readBystanders()
	w.play(w.install())
	return w
}

func (w *walk) readBystanders() map[string]string {
	found := map[string]string{}
	for kind, name := range map[string]string{
		"PersistentVolumeClaim": "theirs", "widgets." + e2e.Group(w.k): "theirs", "Secret": "pull", "Namespace": w.k.Namespace + "-theirs",
	} {
		if live := w.k.Get(kind, name); live != nil && !cluster.Terminating(live) {
			written := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "helm" })
			found[kind] = fmt.Sprintf("%s (written to: %t)", live.GetUID(), written)
		}
	}
	return found
}

// data returns the UID of each data object, by its name in messages.
func (w *walk) data() map[string]types.UID {
	found := map[string]types.UID{}
	for _, kind := range []string{"PersistentVolumeClaim", "widgets." + e2e.Group(w.k)} {
		for _, live := range w.k.List(kind, "") {
			if !cluster.Terminating(&live) {
				found[live.GetKind()+" "+live.GetNamespace()+"/"+live.GetName()] = live.GetUID()
			}
		}
	}
	return found
}

func (w *walk) step() { w.play(w.next()) }

func (w *walk) finish() {
	if !w.play(w.destroy()) {
		w.faults = append(w.faults, "the last destroy failed")
	}
}

// play makes a move, and reports whether its command succeeded.
func (w *walk) play(m move) bool {
	if m.loose != "" {
		w.k.Apply(e2e.Claim(m.loose))
	}
	w.s.Resources(m.program.declarations()...)
	succeeded, started := w.run(m)
	if m.killed && started {
		m.killed = false
		succeeded, _ = w.run(m)
	}
	if !succeeded && !m.mayFail {
		w.faults = append(w.faults, m.name+": failed")
	}
	switch {
	case !started:
		// The preview refused it, so the user drops the idea.
	case m.revert:
		return w.play(w.revert())
	case m.insist && !succeeded:
		return w.play(m.again())
	default:
		w.settle(m, w.s.Saved())
	}
	return succeeded
}

// run runs a move's command, preview and all, and checks what became of the cluster. started says that the preview passed.
func (w *walk) run(m move) (succeeded, started bool) {
	before := w.data()
	run := w.s.Start(m.command...)
	if m.killed {
		w.kill(run)
	}
	output, err := run.Wait()
	parts := regexp.MustCompile(`(?m)^(Updating|Destroying) \(`).Split(output, 2)
	w.log = append(w.log, fmt.Sprintf("=== %s %v\n%s%s", m.name, m.command, strings.Join(m.program.declarations(), ""), output))

	after := w.data()
	for name, uid := range before {
		// Before there were warnings, a line of the diff was the way to name a loss.
		named := regexp.MustCompile(`(?m)(data loss: .* deletes |^\s+- )` + regexp.QuoteMeta(name) + `(,|$)`).MatchString(parts[0])
		if after[name] != uid && (!named || !w.givenUp[path.Base(name)]) {
			w.faults = append(w.faults, fmt.Sprintf("%s: lost %s (named by the preview: %t)", m.name, name, named))
		}
	}
	if now := w.readBystanders(); !maps.Equal(now, w.bystanders) {
		w.faults = append(w.faults, fmt.Sprintf("%s: touched what the stack never made: %v became %v", m.name, w.bystanders, now))
		w.bystanders = now
	}
	return err == nil, len(parts) > 1
}

// kill ends the provider in the middle of an update, if the command gets that far.
func (w *walk) kill(run *stack.Running) {
	job := fmt.Sprintf("wait-%d", w.count)
	w.k.Eventually(job+" started", func() bool { return run.Command.Exited() || w.k.Get("Job", job) != nil })
	if !run.Command.Exited() {
		run.KillProvider()
		_, _ = run.Wait()
	}
	// Its locks would only expire.
	for _, lease := range w.k.List("Lease", "") {
		w.k.Delete("Lease", lease.GetName())
	}
	w.k.Release(w.k.Namespace, job)
}

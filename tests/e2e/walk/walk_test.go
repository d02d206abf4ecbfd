// Package walk takes stacks on seeded random walks through the CLI, and checks after each step that no data was lost
// without a permission, and that no release has strayed to another cluster.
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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// The names of the two clusters, and of their kubeconfigs.
const first, second = "first", "second"

var shared, far = &e2e.Shared{}, &e2e.Shared{Options: cluster.Options{Nodes: 1}}

func TestMain(m *testing.M) { e2e.Main(m, shared, far) }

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

func TestRandomWalksCatchTheFaultsOfReleasedPlugins(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		plugin string
		seed   uint64
		fault  string
	}{
		{"0a56635", 27, "install: touched what the stack never made"},
		{"0760071", 4, "remove, unasked: lost"},
		{"0760071", 31, "cluster, unasked: lost"},
		{"0760071", 1, "exclude: lost"},
		{"0760071", 8, "switch: .* strayed"},
	} {
		t.Run(fmt.Sprint(c.plugin, "/", c.seed), func(t *testing.T) {
			w := newWalk(t, c.seed, c.plugin)
			for i := 0; i < stepsPerWalk && len(w.faults) == 0; i++ {
				w.step()
			}
			assert.Regexp(t, c.fault, strings.Join(w.faults, "\n"), strings.Join(w.log, "\n"))
		})
	}
}

// walk is one stack, and what its user believes of it.
type walk struct {
	t *testing.T
	// k is the first of the clusters.
	k        *cluster.Kube
	clusters map[string]*cluster.Kube
	s        *stack.Stack
	*user
	// released says that the plugin is one that knows no permissions. permissions counts those in the stack's config.
	released    bool
	permissions int
	// bystanders describes each object that the stack never made.
	bystanders map[string]string
	faults     []string
	log        []string
}

func newWalk(t *testing.T, seed uint64, plugin string) *walk {
	k, s := shared.New(t)
	require.NoError(t, s.UseProvider(plugin))
	w := &walk{t: t, k: k, s: s, user: newUser(seed), released: plugin != ""}
	w.clusters = map[string]*cluster.Kube{first: k, second: far.Kube(t).In(k.Namespace)}
	for name, one := range w.clusters {
		s.Write(name, stack.InNamespace(one.Kubeconfig(), k.Namespace))
	}
	group := e2e.Group(k)
	s.Templates("app", template(group)...)
	w.clusters[second].Apply(e2e.Documents("{apiVersion: v1, kind: Namespace, metadata: {name: "+k.Namespace+"}}",
		e2e.WidgetCRD(group, e2e.AnySpec), e2e.Widget(group, "theirs", "{}")))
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

// datum is a data object, named as in messages.
type datum struct{ cluster, name string }

// data returns the UID of each data object. An owner stands for its claim, which the garbage collector takes some time later.
func (w *walk) data() map[datum]types.UID {
	found := map[datum]types.UID{}
	for name, k := range w.clusters {
		for _, kind := range []string{"PersistentVolumeClaim", "widgets." + e2e.Group(w.k), "ConfigMap"} {
			for _, live := range k.List(kind, "") {
				isData := kind != "ConfigMap" && len(live.GetOwnerReferences()) == 0 || strings.HasPrefix(live.GetName(), "owner")
				if isData && !cluster.Terminating(&live) {
					found[datum{name, live.GetKind() + " " + live.GetNamespace() + "/" + live.GetName()}] = live.GetUID()
				}
			}
		}
	}
	return found
}

// operate gives each owner its claim.
func (w *walk) operate() {
	for _, k := range w.clusters {
		for _, live := range k.List("ConfigMap", "") {
			if owner := live.GetName(); strings.HasPrefix(owner, "owner") {
				k.WaitFor("PersistentVolumeClaim", ownedBy(owner), func(claim *unstructured.Unstructured) bool {
					return claim == nil || claim.GetOwnerReferences()[0].UID == live.GetUID()
				})
				k.Apply(e2e.Claim(ownedBy(owner)))
				k.Own("ConfigMap", owner, "PersistentVolumeClaim", ownedBy(owner))
			}
		}
	}
}

// permit brings the stack's permissions up to date.
func (w *walk) permit() {
	if w.released || w.permissions == len(w.allowed) {
		return
	}
	var permissions []string
	for name := range w.allowed {
		permissions = append(permissions, w.k.Namespace+"/*/"+name)
	}
	w.s.AllowDataLoss(permissions...)
	w.permissions = len(permissions)
}

func (w *walk) step() { w.play(w.next()) }

func (w *walk) finish() {
	if !w.play(w.destroy("")) {
		w.faults = append(w.faults, "the last destroy failed")
	}
}

// play makes a move, and reports whether its command succeeded.
func (w *walk) play(m move) bool {
	if m.loose != "" {
		w.clusterOf(m).Apply(e2e.Claim(m.loose))
	}
	w.s.Contexts(map[bool]string{false: first, true: second}[m.switched], w.clusters)
	w.permit()
	w.s.Resources(m.program.declarations()...)
	succeeded, started := w.run(m)
	if m.killed && started {
		m.killed = false
		succeeded, _ = w.run(m)
	}
	w.operate()
	if !succeeded && !m.mayFail {
		w.faults = append(w.faults, m.name+": failed")
	}
	switch {
	case !started:
		// The preview refused it, so the user drops the idea.
	case m.revert && !succeeded:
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
		w.kill(run, w.clusterOf(m))
	}
	output, err := run.Wait()
	parts := regexp.MustCompile(`(?m)^(Updating|Destroying) \(`).Split(output, 2)
	w.log = append(w.log, fmt.Sprintf("=== %s %v\n%s%s", m.name, m.command, strings.Join(m.program.declarations(), ""), output))

	after := w.data()
	for d, uid := range before {
		// Before there were warnings, a line of the diff was the way to name a loss.
		named := regexp.MustCompile(`(?m)(data loss: .* deletes |^\s+- )` + regexp.QuoteMeta(d.name) + `(,| with|$)`).MatchString(parts[0])
		// The preview of a removal has no way to a cluster that only the removed Chart names.
		unseen := slices.Contains(m.command, "--skip-preview") || d.cluster == second
		asked := w.allowed[path.Base(d.name)] || m.command[0] == "destroy" && w.destroyed[path.Base(d.name)]
		if after[d] != uid && (!named && !unseen || !asked) {
			w.faults = append(w.faults, fmt.Sprintf("%s: lost %s (named by the preview: %t)", m.name, d.name, named))
		}
	}
	for _, c := range m.program {
		if m.switched && c.cluster == "" && len(stack.History(w.clusters[second], c.release)) > 0 {
			w.faults = append(w.faults, fmt.Sprintf("%s: %s strayed to the other cluster", m.name, c.name))
		}
	}
	if now := w.readBystanders(); !maps.Equal(now, w.bystanders) {
		w.faults = append(w.faults, fmt.Sprintf("%s: touched what the stack never made: %v became %v", m.name, w.bystanders, now))
		w.bystanders = now
	}
	return err == nil, len(parts) > 1
}

// clusterOf is that of the Chart that a move is about.
func (w *walk) clusterOf(m move) *cluster.Kube {
	return w.clusters[m.program[len(m.program)-1].place()]
}

// kill ends the provider in the middle of an update, if the command gets that far.
func (w *walk) kill(run *stack.Running, k *cluster.Kube) {
	job := fmt.Sprintf("wait-%d", w.count)
	k.Eventually(job+" started", func() bool { return run.Command.Exited() || k.Get("Job", job) != nil })
	if !run.Command.Exited() {
		run.KillProvider()
		_, _ = run.Wait()
	}
	// Its locks would only expire.
	for _, lease := range k.List("Lease", "") {
		k.Delete("Lease", lease.GetName())
	}
	k.Release(k.Namespace, job)
}

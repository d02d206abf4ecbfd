package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/write"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/live"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var (
	app   = object.Release{Namespace: "ns", Name: "app"}
	other = object.Release{Namespace: "ns", Name: "other"}

	config  = manifest("v1 ConfigMap ns/config", "data: {colour: red}")
	edited  = manifest("v1 ConfigMap ns/config", "data: {colour: blue}")
	secret  = manifest("v1 Secret ns/secret", "")
	account = manifest("v1 ServiceAccount ns/account", "")
	claim   = manifest("v1 PersistentVolumeClaim ns/data", "status: {phase: Bound}")
	space   = manifest("v1 Namespace space", "")
	web     = manifest("apps/v1 Deployment ns/web", "spec: {replicas: 1, template: {metadata: {labels: {app: web}}}}")
	widget  = manifest("example.com/v1 Widget ns/widget", "")
	crd     = manifest("apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com",
		"spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true}]}")

	forbidden   = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no right"))
	conflict    = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("it has changed"))
	invalid     = apierrors.NewInvalid(schema.GroupKind{}, "", nil)
	webhookDown = apierrors.NewInternalError(errors.New(`failed calling webhook "check.example.com"`))
)

// manifest makes an object from "apiVersion Kind namespace/name", and more fields as YAML on one line.
func manifest(head, fields string) object.Object {
	words := strings.Fields(head)
	o := clustertest.Object(fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", words[0], words[1], fields))
	key := object.ParseID(words[1] + " " + words[2])
	o.SetNamespace(key.Namespace)
	o.SetName(key.Name)
	return o
}

// job has more fields of its pod.
func job(name, pod string) object.Object {
	return manifest("batch/v1 Job ns/"+name, "spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}], "+pod+"}}}")
}

func hook(o object.Object, events string, policies ...string) object.Hook {
	return object.Hook{Object: annotated(o, object.HookAnnotation, events), Events: strings.Split(events, ","), DeletePolicies: policies}
}

// leftBy is a hook's object as a release's first revision left it.
func leftBy(release object.Release, h object.Hook) object.Object {
	return annotated(h.Object, "helmchain/hook-attempt", release.String()+" 1-"+h.Events[0]+"-")
}

func annotated(o object.Object, name, value string) object.Object {
	return o.Annotated(map[string]string{name: value})
}

func finalized(o object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetFinalizers([]string{"example.com/hold"})
	return o
}

func ownedBy(owner *unstructured.Unstructured, o object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()}})
	return o
}

func objects(all ...object.Object) []object.Object { return all }

func hooks(all ...object.Hook) []object.Hook { return all }

// deployed is a release's history with one good revision.
func deployed(manifest []object.Object, hooks ...object.Hook) []plan.Revision {
	return []plan.Revision{{Number: 1, Deployed: true, Objects: manifest, Hooks: hooks}}
}

// script changes a cluster, or how it answers.
type script func(*clustertest.Server)

func failing(request string, times int, err error) script {
	return func(s *clustertest.Server) { s.Fail(request, times, err) }
}

func storing(objects ...object.Object) script {
	return func(s *clustertest.Server) { s.Put(objects...) }
}

func removing(o object.Object) script {
	return func(s *clustertest.Server) { s.Remove(o.Key()) }
}

// never keeps the objects of some names from becoming ready, or from finishing.
func never(names ...string) script {
	return controlling(func(*unstructured.Unstructured) {}, names...)
}

func jobFails(names ...string) script {
	return controlling(func(o *unstructured.Unstructured) { clustertest.SetCondition(o, "Failed", "True") }, names...)
}

func controlling(controller func(*unstructured.Unstructured), names ...string) script {
	return func(s *clustertest.Server) {
		s.Control(func(o *unstructured.Unstructured) {
			if slices.Contains(names, o.GetName()) {
				controller(o)
			} else {
				clustertest.Ready(o)
			}
		})
	}
}

// justBefore runs a script once, when a request comes in.
func justBefore(request string, do script) script {
	return func(s *clustertest.Server) {
		var once sync.Once
		s.Intercept(func(r clustertest.Request) error {
			if r.String() == request {
				once.Do(func() { do(s) })
			}
			return nil
		})
	}
}

// after runs a script when some time has passed on the test's own clock.
func after(delay time.Duration, do script) script {
	return func(s *clustertest.Server) { time.AfterFunc(delay, func() { do(s) }) }
}

// later is after a third of the timeout.
func later(do script) script { return after(10*time.Second, do) }

func all(scripts ...script) script {
	return func(s *clustertest.Server) {
		for _, do := range scripts {
			if do != nil {
				do(s)
			}
		}
	}
}

// scenario is an operation that is planned and then carried out.
type scenario struct {
	// operation is an install if there is no history, and otherwise an upgrade, unless it is set.
	operation plan.Operation
	// history has its objects in the cluster, beside the others.
	history  []plan.Revision
	others   []object.Object
	crds     []object.Object
	manifest []object.Object
	hooks    []object.Hook
	policy   plan.Policy
	waits    ready.Policy
	progress plan.Progress
	// leftPods holds the objects that an earlier try deleted, after it had noted the pods of the owner with the UID "gone".
	leftPods []object.Object
	// wanted holds the objects that another release of the run asks for.
	wanted []object.Object
	// before runs before the plan is made, and meanwhile between that and its execution.
	before, meanwhile script

	// writes has every write in order, without its namespace. Those joined by " + " may come in any order.
	writes []string
	// err is a pattern for the plan's refusal or the failure, said for the messages, and shown for the progress lines.
	err, said, shown string
	// recorded is what Progress is told.
	recorded []string
	check    func(*testing.T, *clustertest.Server, *Applier)
}

func run(t *testing.T, scenarios map[string]scenario) {
	for name, c := range scenarios {
		t.Run(name, func(t *testing.T) { synctest.Test(t, c.run) })
	}
}

func (c scenario) run(t *testing.T) {
	server := clustertest.New(t, c.others...)
	for _, revision := range c.history {
		for _, o := range revision.Objects {
			server.Put(app.Stamp(o))
		}
	}
	all(c.before)(server)
	_, err := server.Client.Rediscover(t.Context())
	require.NoError(t, err)
	seen := &witness{wanted: object.Index(c.wanted), leaving: plan.Leaving{}}
	for _, o := range c.leftPods {
		seen.leaving.Add(o.Key(), "gone", "ns")
	}
	ctx := log.To(t.Context(), seen, &redact.Set{})
	request, err := live.Survey(ctx, server.Client, c.request())
	require.NoError(t, err)
	change := plan.Make(request)
	all(c.meanwhile)(server)

	writer, err := write.To(server.Client)
	require.NoError(t, err)
	applier := &Applier{Cluster: server.Client, Writer: writer, Waits: c.waits, Heirs: seen, Progress: seen}
	applier.Waits.Timeout = 30 * time.Second
	if err = change.Err(); err == nil {
		err = errors.Join(applier.CreateNamespace(ctx, change.CreateNamespace), applier.Run(ctx, change))
	}

	if c.err == "" {
		assert.NoError(t, err)
	} else if assert.Error(t, err) {
		assert.Regexp(t, c.err, err.Error())
	}
	assert.Equal(t, c.writes, groupedLike(c.writes, server.Writes()))
	assert.Regexp(t, c.said, strings.Join(seen.said, "\n"))
	assert.Regexp(t, c.shown, strings.Join(seen.shown, "\n"))
	if c.recorded != nil {
		assert.Equal(t, c.recorded, seen.recorded)
	}
	if c.check != nil {
		c.check(t, server, applier)
	}
}

func (c scenario) request() plan.Request {
	request := plan.Request{Operation: c.operation, Release: app, Policy: c.policy, InEffect: c.history, Progress: c.progress}
	request.Folder = plan.Folder{Chart: "app", Version: "1.0.0", Objects: c.crds}
	request.Target = plan.Revision{Number: len(c.history) + 1, Objects: c.manifest, Hooks: c.hooks}
	request.Progress.Revision = request.Target.Number
	switch {
	case c.operation == plan.Repair:
		request.Target = c.history[0]
	case c.operation != "":
	case len(c.history) == 0:
		request.Operation = plan.Install
	default:
		request.Operation = plan.Upgrade
	}
	return request
}

// groupedLike words writes as a scenario does, and sorts those that it lets come in any order.
func groupedLike(wanted, writes []string) (groups []string) {
	for i := 0; len(writes) > 0; i++ {
		size := 1
		if i < len(wanted) {
			size = min(len(writes), 1+strings.Count(wanted[i], " + "))
		}
		group := strings.Join(slices.Sorted(slices.Values(writes[:size])), " + ")
		groups = append(groups, strings.ReplaceAll(group, " ns/", " "))
		writes = writes[size:]
	}
	return groups
}

// witness is all that an Applier reports to, or asks.
type witness struct {
	mu                    sync.Mutex
	said, shown, recorded []string
	wanted                map[object.Key]object.Object
	leaving               plan.Leaving
}

func (w *witness) say(message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.said = append(w.said, message)
}

func (w *witness) InfoStatus(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown = append(w.shown, line)
}

func (w *witness) Show([]log.Line)        {}
func (w *witness) Info(message string)    { w.say(message) }
func (w *witness) Warning(message string) { w.say("warning: " + message) }

func (w *witness) HookRan(_ plan.HookRun, hook object.Hook, _ time.Time, succeeded bool) {
	w.recorded = append(w.recorded, fmt.Sprint(hook.GetName(), " succeeded: ", succeeded))
}

func (w *witness) HooksFinished(_ context.Context, event string, count int) error {
	w.recorded = append(w.recorded, fmt.Sprint(event, " finished: ", count))
	return nil
}

func (w *witness) Removing(context.Context) error {
	w.recorded = append(w.recorded, "removing")
	return nil
}

func (w *witness) Leaving() plan.Leaving { return w.leaving }

func (w *witness) SetLeaving(_ context.Context, leaving plan.Leaving) error {
	w.recorded = append(w.recorded, fmt.Sprint("leaving: ", len(leaving)))
	return nil
}

func (w *witness) Heir(key object.Key) (object.Release, bool) {
	_, wanted := w.wanted[key]
	return other, wanted
}

// has checks a field of a stored object.
func has(o object.Object, want any, path ...string) func(*testing.T, *clustertest.Server, *Applier) {
	return func(t *testing.T, s *clustertest.Server, _ *Applier) {
		stored := s.Get(o.Key())
		require.NotNil(t, stored)
		assert.Equal(t, want, object.Field[any](stored.Object, path...))
	}
}

// dropping has the server store an object without one of its fields.
func dropping(name, field string) script {
	return controlling(func(o *unstructured.Unstructured) { delete(o.Object, field) }, name)
}

func terminating(o object.Object) object.Object {
	o = finalized(o)
	object.Field[map[string]any](o.Object, "metadata")["deletionTimestamp"] = "2000-01-01T00:00:00Z"
	return o
}

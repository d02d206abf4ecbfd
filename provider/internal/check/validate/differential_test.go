package validate_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
	"github.com/helmchain/pulumi-helmchain/tests/testcluster"
)

var (
	seed   = flag.Uint64("validate.seed", 1, "seed of the differential test's mutations")
	rounds = flag.Int("validate.rounds", 200, "mutants of each sort in the differential test")
)

const fullWidget = "spec={size: 3, mode: fast, replicas: 1, id: a, owner: me, note: a, port: 80, class: a, source: {git: a}, " +
	"tags: [a, b], routes: [{name: a, weight: 1}, {name: b}], limits: {a: 1}, extra: {a: b}, " +
	"template: {apiVersion: v1, kind: Pod, metadata: {name: a}}}; metadata.labels.a=b"

// fullBuiltIns have optional fields, so that enough of their mutants stay valid to expose a false error.
var fullBuiltIns = [][2]string{
	{deployment, "spec.replicas=2; spec.template.metadata.annotations.a=b; " +
		"spec.template.spec.volumes=[{name: v, emptyDir: {sizeLimit: 1Gi}}]; spec.template.spec.containers=[{name: c, image: i, " +
		"imagePullPolicy: Always, args: [a], env: [{name: A, value: a}], ports: [{name: web, containerPort: 80, protocol: TCP}], " +
		"volumeMounts: [{name: v, mountPath: /v}], resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]"},
	{service, "spec={type: NodePort, selector: {app: a}, ports: [{name: web, port: 80, targetPort: web, protocol: TCP}]}"},
	{statefulSet, "spec.replicas=2"},
	{cronJob, "spec.suspend=true"},
	{volumeClaim, "spec.storageClassName=a"},
	{secret, ""},
}

func TestValidatorAgreesWithAPIServer(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	t.Parallel()
	s := startServer(t)

	t.Run("twins on create", func(t *testing.T) {
		for _, c := range slices.Concat(builtInCases, widgetCases, crdCases) {
			for edits, valid := range map[string]bool{c.good: true, c.bad: false} {
				o := build(t, c.base, edits)
				if lacksRule := s.older && !valid && len(errorsOf(s.faults(o, nil, nil))) == 0; !lacksRule {
					err := s.create(t, o)
					assert.Equal(t, valid, err == nil, "%s: %s: %v", c.name, edits, err)
				}
			}
		}
	})
	t.Run("twins on update", func(t *testing.T) {
		changes := slices.Concat(builtInChanges, widgetChanges)
		for _, c := range crdChanges {
			changes = append(changes, change{twins: c})
		}
		for i, c := range changes {
			rename := fmt.Sprint("metadata.name=change-", i)
			if c.base == widgets {
				rename = ""
			}
			applied := build(t, c.base, c.before, rename)
			live := s.apply(t, applied)
			for edits, valid := range map[string]bool{c.good: true, c.bad: false} {
				o := build(t, c.base, edits, rename)
				err := s.update(t, o, applied, live)
				assert.Equal(t, valid, err == nil, "%s: %s: %v", c.name, edits, err)
				_ = agree(t, o, s.faults(o, &applied, live), err)
			}
		}
	})
	t.Run("mutant custom resources", func(t *testing.T) {
		forMutants(t, build(t, widget, fullWidget), func(o object.Object) error {
			return agree(t, o, s.faults(o, nil, nil), s.create(t, o))
		})
	})
	t.Run("mutant updates", func(t *testing.T) {
		applied := build(t, widget, fullWidget, "metadata.name=updated")
		live := s.apply(t, applied)
		forMutants(t, applied, func(o object.Object) error {
			return agree(t, o, s.faults(o, &applied, live), s.update(t, o, applied, live))
		})
	})
	t.Run("mutant CRDs", func(t *testing.T) {
		forMutants(t, build(t, widgets), func(o object.Object) error {
			faults, err := s.faults(o, nil, nil), s.create(t, o)
			// These are warnings for the sake of other servers. This one has our version of CEL.
			for i := range faults {
				faults[i].Warning = faults[i].Warning && !strings.Contains(faults[i].Detail, "version of CEL")
			}
			return agree(t, o, faults, err)
		})
	})
	t.Run("mutant built-ins", func(t *testing.T) {
		for _, full := range fullBuiltIns {
			forMutants(t, build(t, full[0], full[1]), func(o object.Object) error {
				faults, err := s.faults(o, nil, nil), s.create(t, o)
				if s.older && len(errorsOf(faults)) == 0 {
					return err
				}
				return agree(t, o, faults, err)
			})
		}
	})
	t.Run("every kind", s.everyStoredKind)
	t.Run("every field", s.everyField)
}

// forMutants fails unless the server accepts some mutants and refuses others, since agreeing on one side proves little.
func forMutants(t *testing.T, o object.Object, send func(object.Object) error) {
	t.Helper()
	refused := 0
	for mutant := range mutants(o) {
		if send(mutant) != nil {
			refused++
		}
	}
	t.Logf("%s: the server refused %d of %d", o.GetKind(), refused, *rounds)
	assert.Positive(t, refused)
	assert.Less(t, refused, *rounds)
}

// agree compares our verdict with the server's, and returns the server's.
func agree(t *testing.T, o object.Object, faults []validate.Fault, err error) error {
	t.Helper()
	if (err == nil) != (len(errorsOf(faults)) == 0) {
		sent, _ := o.MarshalJSON()
		t.Errorf("seed %d\nserver: %v\nvalidator: %v\nobject: %s", *seed, err, faults, sent)
	}
	return err
}

// mutants yields copies of o, each with one value removed or replaced. The object's identity is left alone.
func mutants(o object.Object) func(func(object.Object) bool) {
	junk := []any{
		nil, "", "a", "many", "Not_valid!", "1Gi", true, int64(0), int64(2), int64(-1), int64(1 << 40), 1.5, 2.0,
		[]any{}, []any{"a", "a"}, []any{nil}, []any{map[string]any{}}, map[string]any{}, map[string]any{"name": "a"},
	}
	return func(yield func(object.Object) bool) {
		random := rand.New(rand.NewPCG(*seed, 0))
		for range *rounds {
			mutant := object.Object{Unstructured: o.DeepCopy()}
			var slots []func(any)
			for _, part := range []any{mutant.Object["spec"], mutant.Object["data"], mutant.Object["metadata"].(map[string]any)["labels"]} {
				slots = append(slots, slotsOf(part, random)...)
			}
			slots[random.IntN(len(slots))](runtime.DeepCopyJSONValue(junk[random.IntN(len(junk))]))
			if !yield(mutant) {
				return
			}
		}
	}
}

// slotsOf returns a setter for each value in a tree, in a repeatable order.
func slotsOf(tree any, random *rand.Rand) (slots []func(any)) {
	switch tree := tree.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			slots = append(append(slots, slotsOf(tree[name], random)...), func(value any) {
				if tree[name] = value; random.IntN(5) == 0 {
					delete(tree, name)
				}
			})
		}
	case []any:
		for i, item := range tree {
			slots = append(append(slots, slotsOf(item, random)...), func(value any) { tree[i] = value })
		}
	}
	return slots
}

type server struct {
	client dynamic.Interface
	schema *validate.Schema
	apis   map[schema.GroupVersionKind]metav1.APIResource
	rules  validate.Server
	// older says that it may have rules which we lack.
	older bool
}

func TestMain(m *testing.M) {
	// The server's rules log what they find wrong with themselves.
	klog.SetLogger(logr.Discard())
	// Pass -rapid.seed=0 for a random one.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func startServer(t *testing.T) server {
	config := testcluster.New(t)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	s := server{client: dynamic.NewForConfigOrDie(config), schema: schemaOf(t), apis: map[schema.GroupVersionKind]metav1.APIResource{}}
	client := discovery.NewDiscoveryClientForConfigOrDie(config)
	info, err := client.ServerVersion()
	require.NoError(t, err)
	s.rules, s.older = validate.ServerOf(*info), !strings.HasSuffix(info.GitVersion, model.LibraryVersion)
	_, lists, err := client.ServerGroupsAndResources()
	require.NoError(t, err)
	for _, list := range lists {
		for _, api := range list.APIResources {
			if !strings.Contains(api.Name, "/") {
				s.apis[schema.FromAPIVersionAndKind(list.GroupVersion, api.Kind)] = api
			}
		}
	}
	s.apply(t, build(t, widgets))
	probe := build(t, widget)
	require.Eventually(t, func() bool { return s.create(t, probe) == nil }, time.Minute, 50*time.Millisecond)
	return s
}

// faults runs the checks that a preview would.
func (s server) faults(o object.Object, applied *object.Object, live *unstructured.Unstructured) []validate.Fault {
	next := o
	var before *unstructured.Unstructured
	if applied != nil {
		next, before = merged(o, *applied, live), applied.Unstructured
	}
	switch {
	case o.Kind() == object.CRD:
		return append(validate.CRD(o), validate.CRDChange(next, live)...)
	case object.BuiltIn(o.Kind().Group):
		return s.rules.Update(next, before, live)
	}
	return s.schema.Check(next, live)
}

func merged(o, applied object.Object, live *unstructured.Unstructured) object.Object {
	return merge.Merge(merge.Input{Wanted: o, Before: []object.Object{applied}, Live: live}).Object
}

func (s server) resource(o object.Object) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	plural.Resource = cmp.Or(s.apis[o.GroupVersionKind()].Name, plural.Resource)
	return s.client.Resource(plural).Namespace(o.GetNamespace())
}

var dryRun = []string{metav1.DryRunAll}

func (s server) create(t *testing.T, o object.Object) error {
	_, err := s.resource(o).Create(t.Context(), o.Unstructured, metav1.CreateOptions{DryRun: dryRun})
	if apierrors.IsAlreadyExists(err) { // This is found only after validation.
		return nil
	}
	return err
}

func (s server) apply(t *testing.T, o object.Object) *unstructured.Unstructured {
	t.Helper()
	live, err := s.resource(o).Apply(t.Context(), o.GetName(), o.Unstructured, metav1.ApplyOptions{FieldManager: "helm", Force: true})
	require.NoError(t, err)
	return live
}

// update sends the patch that an upgrade would.
func (s server) update(t *testing.T, o, applied object.Object, live *unstructured.Unstructured) error {
	patch, err := json.Marshal(merge.Patch(live.Object, merged(o, applied, live).Object))
	require.NoError(t, err)
	_, err = s.resource(o).Patch(t.Context(), o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{DryRun: dryRun})
	return err
}

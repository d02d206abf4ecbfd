package order_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

var (
	home        = namespace("ns")
	definitions = map[string]object.Object{"Widget": crd("Widget", "widgets", ""), "Gadget": crd("Gadget", "gadgets", client("b"))}
	others      = []object.Object{
		deployment("a"), deployment("b"), service("a"), service("b"),
		webhook("widgets", "a", "widgets", "Fail"), webhook("all", "b", "*", "Ignore"),
		custom("Widget", "a"), custom("Widget", "b"), custom("Gadget", "a"), custom("Foreign", "a"),
		core("ConfigMap", "a"), core("Secret", "a"), core("ServiceAccount", "a"),
		build("batch/v1", "Job", "ns", "a", ""), build("rbac.authorization.k8s.io/v1", "ClusterRole", "", "a", ""),
		build("apiregistration.k8s.io/v1", "APIService", "", "v1.example.org", ""),
	}
)

type edge struct{ from, to object.Key }

type release struct {
	objects []object.Object
	// declared are the depends-on annotations; implied lead to each object's Namespace and CRD.
	declared, implied []edge
}

// drawRelease has no cycles, because each object depends only on ones that were drawn before it.
func drawRelease(t *rapid.T, maxNeeds int) release {
	var r release
	candidates := rapid.Permutation(slices.Concat(others, []object.Object{home, definitions["Widget"], definitions["Gadget"]})).Draw(t, "order")
	drawn := map[object.Key]bool{}
	var add func(o object.Object)
	add = func(o object.Object) {
		if _, seen := drawn[o.Key()]; seen {
			return
		}
		if drawn[o.Key()] = rapid.IntRange(0, 9).Draw(t, "omit") < 8; !drawn[o.Key()] {
			return
		}
		var implied []object.Object
		if o.GetNamespace() != "" {
			implied = append(implied, home)
		}
		if definition, ok := definitions[o.GetKind()]; ok {
			implied = append(implied, definition)
		}
		for _, needed := range implied {
			if add(needed); drawn[needed.Key()] {
				r.implied = append(r.implied, edge{o.Key(), needed.Key()})
			}
		}
		var needs []object.Object
		if len(r.objects) > 0 {
			needs = rapid.SliceOfN(rapid.SampledFrom(r.objects), 0, maxNeeds).Draw(t, "needs")
		}
		for _, needed := range needs {
			r.declared = append(r.declared, edge{o.Key(), needed.Key()})
		}
		r.objects = append(r.objects, needing(o, needs...))
	}
	for _, o := range candidates {
		add(o)
	}
	r.objects = rapid.Permutation(r.objects).Draw(t, "manifest")
	return r
}

func forAnyRelease(t *testing.T, property func(t *rapid.T, r release, install, removal []order.Stage)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		r := drawRelease(t, rapid.IntRange(0, 2).Draw(t, "maxNeeds"))
		install, err := order.Install(r.objects, nil)
		require.NoError(t, err)
		property(t, r, install, order.Removal(r.objects))
	})
}

func TestEveryObjectIsInExactlyOneStage(t *testing.T) {
	forAnyRelease(t, func(t *rapid.T, r release, install, removal []order.Stage) {
		for _, stages := range [][]order.Stage{install, removal} {
			count := 0
			for _, stage := range stages {
				require.NotEmpty(t, stage.Name)
				require.NotEmpty(t, stage.Objects)
				count += len(stage.Objects)
			}
			require.Len(t, r.objects, count)
			at := stageOf(stages)
			for _, o := range r.objects {
				require.Contains(t, at, o.Key())
			}
		}
	})
}

func TestNamespacesAndCRDsComeBeforeTheirUsersAndGoAfter(t *testing.T) {
	forAnyRelease(t, func(t *rapid.T, r release, install, removal []order.Stage) {
		installed, removed := stageOf(install), stageOf(removal)
		for _, e := range r.implied {
			require.Less(t, installed[e.to], installed[e.from], e)
			require.Less(t, removed[e.from], removed[e.to], e)
		}
	})
}

func TestDependsOnOrdersInstallAndIsReversedForRemoval(t *testing.T) {
	forAnyRelease(t, func(t *rapid.T, r release, install, removal []order.Stage) {
		installed, removed := stageOf(install), stageOf(removal)
		for _, e := range r.declared {
			require.Less(t, installed[e.to], installed[e.from], e)
			require.Contains(t, install[installed[e.from]].Needs, e.to)
			require.Less(t, removed[e.from], removed[e.to], e)
		}
	})
}

func TestCustomResourcesAreRemovedBeforeAllThatDoesNotDependOnOne(t *testing.T) {
	forAnyRelease(t, func(t *rapid.T, r release, _, removal []order.Stage) {
		var needsCustom func(object.Key) bool
		needsCustom = func(key object.Key) bool {
			return key.Group == "example.com" ||
				slices.ContainsFunc(slices.Concat(r.declared, r.implied), func(e edge) bool { return e.from == key && needsCustom(e.to) })
		}
		removed := stageOf(removal)
		for other, late := range removed {
			if needsCustom(other) {
				continue
			}
			for key, early := range removed {
				if key.Group == "example.com" {
					require.Less(t, early, late, "%s, %s", key, other)
				}
			}
		}
	})
}

func TestGateIsAlwaysOnAWorkloadOfAnEarlierStage(t *testing.T) {
	gates := 0
	forAnyRelease(t, func(t *rapid.T, _ release, install, _ []order.Stage) {
		installed := stageOf(install)
		for i, stage := range install {
			for _, gate := range stage.Gates {
				gates++
				require.Contains(t, installed, gate.Workload.Key())
				require.Less(t, installed[gate.Workload.Key()], i)
			}
		}
	})
	require.Greater(t, gates, 20, "the generator makes too few gates to prove anything")
}

func TestInputOrderDoesNotMatter(t *testing.T) {
	forAnyRelease(t, func(t *rapid.T, r release, install, removal []order.Stage) {
		shuffled := rapid.Permutation(r.objects).Draw(t, "shuffled")
		again, err := order.Install(shuffled, nil)
		require.NoError(t, err)
		require.Equal(t, outline(install), outline(again))
		require.Equal(t, outline(removal), outline(order.Removal(shuffled)))
	})
}

func TestCycleIsListedEdgeByEdgeAndStillRemovable(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		objects := rapid.Permutation(others).Draw(t, "objects")
		size := rapid.IntRange(1, 5).Draw(t, "size")
		for i := range size {
			objects[i] = needing(objects[i], objects[(i+1)%size])
		}
		bystander := needing(core("ConfigMap", "bystander"), objects[0])
		all := rapid.Permutation(append(slices.Clone(objects), bystander)).Draw(t, "manifest")

		_, err := order.Install(all, nil)
		for i := range size {
			require.ErrorContains(t, err, objects[i].Key().String()+" -> "+objects[(i+1)%size].Key().String())
		}
		require.NotContains(t, err.Error(), "bystander")
		require.Len(t, stageOf(order.Removal(all)), len(all))
	})
}

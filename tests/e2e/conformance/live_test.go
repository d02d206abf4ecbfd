package conformance

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/tests/internal/livediff"
)

// objects holds objects by what identify calls them.
type objects map[string]map[string]any

func indexed(list []*unstructured.Unstructured) objects {
	byID := objects{}
	for _, o := range list {
		byID[identify(o, "")] = o.Object
	}
	return byID
}

// A render parses a record when first called, since only an object that differs needs it.
type render func() objects

func alreadyParsed(parsed objects) render { return func() objects { return parsed } }

func (r record) rendered(namespace string) render {
	return sync.OnceValue(func() objects { return r.objects(namespace) })
}

// objects returns a record's objects and hooks, with a Secret's stringData stored as the API server would.
func (r record) objects(namespace string) objects {
	documents := documentsOf(r.Manifest)
	for _, h := range r.Hooks {
		documents = append(documents, newDocument(h.Path, h.Manifest))
	}
	byID := objects{}
	for _, d := range documents {
		o := d.object()
		if plain, ok := o.Object["stringData"].(map[string]any); ok && o.GetKind() == "Secret" {
			data, _ := o.Object["data"].(map[string]any)
			encoded := map[string]any{}
			maps.Copy(encoded, data)
			for key, value := range plain {
				encoded[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
			}
			o.Object["data"] = encoded
		}
		byID[identify(o, namespace)] = o.Object
	}
	return byID
}

// A side is what one tool rendered for revisions 1 and 2, and what it then left in its cluster.
type side struct {
	first, second render
	live          objects
}

// equals compares live objects, and returns how many fields it excused as generated.
//
// A field is generated if the two renders differ in it, which record.equals has judged. Such a field must hold what our
// own render has, and must not change in an upgrade where Helm's stays, unless repeats show that to be chance.
func (ours side) equals(helms side, repeats ...render) (excused int, err error) {
	var faults []error
	for _, id := range sets.List(sets.KeySet(ours.live).Union(sets.KeySet(helms.live))) {
		if ours.live[id] == nil && expires(helms.live[id]) || helms.live[id] == nil && expires(ours.live[id]) {
			continue
		}
		generated, stale := differing(ours.second, helms.second, id), differing(alreadyParsed(ours.live), ours.second, id)
		oursChanged, helmsChanged := differing(ours.first, ours.second, id), differing(helms.first, helms.second, id)
		for _, d := range livediff.Differences(ours.live[id], helms.live[id]) {
			switch {
			case d.Path == ".spec.replicas" && helms.live.autoscale(id):
				// The autoscaler acts in its own time.
			case d.Path == ".spec.storageClassName" && takesDefaultClass(ours.second()[id]):
				// Another chart may bring a new default class, before or after the claim is made.
			case d.Path == "" || !generated(d.Path):
				faults = append(faults, fmt.Errorf("%s: %s", id, d))
			case stale(d.Path):
				faults = append(faults, fmt.Errorf("%s: %s is generated, and is not as the record has it", id, d.Path))
			case oursChanged(d.Path) && !helmsChanged(d.Path) && differsEachTime(repeats, id, d.Path):
				faults = append(faults, fmt.Errorf("%s: %s was generated again, where Helm kept it", id, d.Path))
			default:
				excused++
			}
		}
	}
	return excused, errors.Join(faults...)
}

// differsEachTime tells a random value from one that follows the clock, such as a schedule, which two renders may share.
func differsEachTime(repeats []render, id, path string) bool {
	for i := 1; i < len(repeats); i++ {
		if repeats[i]()[id] != nil && !differing(repeats[i-1], repeats[i], id)(path) {
			return false
		}
	}
	return true
}

// autoscale reports whether one of the objects is an autoscaler of the given one.
func (all objects) autoscale(id string) bool {
	for _, object := range all {
		o := &unstructured.Unstructured{Object: object}
		target, _, _ := unstructured.NestedStringMap(object, "spec", "scaleTargetRef")
		if o.GetKind() == "HorizontalPodAutoscaler" && id == target["kind"]+" "+o.GetNamespace()+"/"+target["name"] {
			return true
		}
	}
	return false
}

func takesDefaultClass(rendered map[string]any) bool {
	class, _, _ := unstructured.NestedFieldNoCopy(rendered, "spec", "storageClassName")
	return class == nil && rendered["kind"] == "PersistentVolumeClaim"
}

// expires reports whether an object is a Job that deletes itself, so that the clock decides whether it is still there.
func expires(object map[string]any) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(object, "spec", "ttlSecondsAfterFinished")
	return found && object["kind"] == "Job"
}

// differing returns a test of whether an object differs between two renders at a path, or at one that contains it.
func differing(a, b render, id string) func(path string) bool {
	differences := sync.OnceValue(func() []livediff.Difference { return livediff.Differences(a()[id], b()[id]) })
	return func(path string) bool {
		return slices.ContainsFunc(differences(), func(d livediff.Difference) bool {
			rest, found := strings.CutPrefix(path, d.Path)
			return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
		})
	}
}

func TestLiveObjectsAreEqualOnlyGeneratedFieldsAside(t *testing.T) {
	secret := func(data string) render {
		return record{Manifest: "{kind: Secret, metadata: {name: a}, stringData: {" + data + "}}"}.rendered("x")
	}
	live := func(data string) objects {
		found := secret(data)()
		delete(found["Secret x/a"], "stringData")
		return found
	}
	helms := side{secret("key: theirs"), secret("key: theirs"), live("key: theirs")}
	mine := secret("key: ours")

	excused, err := side{mine, mine, live("key: ours")}.equals(helms)
	require.NoError(t, err)
	assert.Equal(t, 1, excused)

	stray := live("key: ours")
	stray["Job x/b"] = map[string]any{"kind": "Job", "spec": map[string]any{"ttlSecondsAfterFinished": 60}}
	_, err = side{mine, mine, stray}.equals(helms)
	require.NoError(t, err)

	delete(stray["Job x/b"], "spec")
	for message, ours := range map[string]side{
		"Secret x/a: .data.dropped: ours is": {mine, mine, live("key: ours, dropped: left")},
		"Secret x/a: ours is absent":         {mine, mine, nil},
		"Job x/b: ours is {":                 {mine, mine, stray},
		"is not as the record has it":        {mine, mine, live("key: stale")},
		"generated again":                    {secret("key: earlier"), mine, live("key: ours")},
	} {
		_, err := ours.equals(helms, secret("key: a"), secret("key: b"), secret("key: c"))
		assert.ErrorContains(t, err, message)
	}
	_, err = side{secret("key: earlier"), mine, live("key: ours")}.equals(helms, secret("key: a"), secret("key: b"), secret("key: b"))
	assert.NoError(t, err)
}

func TestReplicasMayDifferOnlyUnderAnAutoscaler(t *testing.T) {
	sideWith := func(replicas, target string) side {
		return side{alreadyParsed(nil), alreadyParsed(nil), record{Manifest: `
{kind: Deployment, metadata: {name: web}, spec: {replicas: ` + replicas + `}}
---
{kind: HorizontalPodAutoscaler, metadata: {namespace: x}, spec: {scaleTargetRef: {kind: Deployment, name: ` + target + `}}}`}.objects("x")}
	}
	_, err := sideWith("1", "web").equals(sideWith("2", "web"))
	assert.NoError(t, err)
	_, err = sideWith("1", "other").equals(sideWith("2", "other"))
	assert.ErrorContains(t, err, ".spec.replicas")
}

func TestAClaimsClassMayDifferOnlyIfTheChartNamesNone(t *testing.T) {
	claim := func(spec string) render {
		return record{Manifest: "{kind: PersistentVolumeClaim, metadata: {name: a}, spec: {" + spec + "}}"}.rendered("x")
	}
	compare := func(rendered render) error {
		_, err := side{rendered, rendered, claim("storageClassName: a")()}.equals(side{rendered, rendered, claim("storageClassName: b")()})
		return err
	}
	assert.NoError(t, compare(claim("")))
	assert.ErrorContains(t, compare(claim("storageClassName: b")), ".spec.storageClassName")
}

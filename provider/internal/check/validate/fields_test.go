package validate_test

import (
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var perKind = flag.Int("validate.fields", 25, "edits of each built-in kind in the differential test; 0 tries all")

//go:embed testdata/kinds.yaml
var kinds []byte

// everyStoredKind fails for a kind that the server stores and we have no rules for.
func (s server) everyStoredKind(t *testing.T) {
	checked := 0
	for kind, api := range s.apis {
		if slices.Contains(api.Verbs, "create") && slices.Contains(api.Verbs, "get") && object.BuiltIn(kind.Group) && kind.GroupKind() != object.CRD {
			checked++
			assert.NotNil(t, builtin.New(kind), kind)
		}
	}
	assert.Greater(t, checked, 40)
}

// everyField sets each field of each kind's Go type to a few values, in a new object and in a stored one.
func (s server) everyField(t *testing.T) {
	var bases []map[string]any
	require.NoError(t, yaml.Unmarshal(kinds, &bases))
	var sent, refused, serverOnly int
	for i, content := range bases {
		base := object.Object{Unstructured: &unstructured.Unstructured{Object: content}}
		api, served := s.apis[base.GroupVersionKind()]
		if !served {
			continue
		}
		if base.GetName() == "" {
			base.SetName(fmt.Sprint("kind-", i))
		}
		if api.Namespaced {
			base.SetNamespace("default")
		}
		require.Empty(t, errorsOf(s.faults(base, nil, nil)))
		edits := editsOf(reflect.TypeOf(builtin.New(base.GroupVersionKind())), nil)
		if *perKind > 0 {
			rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(edits), func(a, b int) { edits[a], edits[b] = edits[b], edits[a] })
			edits = edits[:min(*perKind, len(edits))]
		}
		compare := func(e edit, faults []validate.Fault, err error) {
			sent++
			if err != nil {
				refused++
			}
			if s.compareFields(t, fmt.Sprint(base.GetKind(), " ", e), errorsOf(faults), err) {
				serverOnly++
			}
		}
		for _, e := range edits {
			o := e.on(base)
			compare(e, s.faults(o, nil, nil), s.create(t, o))
		}
		s.apply(t, base)
		for _, e := range edits {
			// A controller may have changed it.
			live, err := s.resource(base).Get(t.Context(), base.GetName(), metav1.GetOptions{})
			require.NoError(t, err)
			o := e.on(base)
			compare(e, s.faults(o, &base, live), s.update(t, o, base, live))
		}
	}
	t.Logf("the server refused %d of %d writes, %d of them alone", refused, sent, serverOnly)
	assert.Positive(t, refused)
	assert.Less(t, refused, sent)
}

// needCluster are the fields whose validity depends on the cluster's settings or its other objects. docs/details.md lists them.
var needCluster = []string{"nodePort", "healthCheckNodePort", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "adminAccess"}

// compareFields reports whether the server alone refuses a write.
func (s server) compareFields(t *testing.T, what string, faults []validate.Fault, err error) (serverOnly bool) {
	t.Helper()
	var causes []string
	if status := apierrors.APIStatus(nil); errors.As(err, &status) && status.Status().Details != nil {
		for _, cause := range status.Status().Details.Causes {
			causes = append(causes, cause.Field)
		}
	}
	// Admission, which comes first, refuses a pod whose account or class is missing.
	byRules := apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
	switch {
	case err == nil && s.older && strings.Contains(what, "volumes..image"):
		// It drops such a volume whole, and so never sees that this one has no name.
	case err == nil:
		assert.Empty(t, faults, "%s: the server accepts it", what)
	case len(faults) == 0:
		explained := !byRules || slices.ContainsFunc(needCluster, func(name string) bool { return strings.Contains(fmt.Sprint(causes), "."+name) })
		assert.True(t, explained || s.older, "%s: only the server refuses it: %v", what, err)
		return true
	}
	return false
}

// edit sets one field. An empty name in its path stands for a list's first item.
type edit struct {
	path  []string
	value any
}

func (e edit) String() string { return fmt.Sprintf("%s=%#v", strings.Join(e.path, "."), e.value) }

func (e edit) on(base object.Object) object.Object {
	var set func(parent any, path []string) any
	set = func(parent any, path []string) any {
		if len(path) == 0 {
			return e.value
		}
		if path[0] == "" {
			items, _ := parent.([]any)
			return []any{set(append(items, nil)[0], path[1:])}
		}
		fields, ok := parent.(map[string]any)
		if !ok {
			fields = map[string]any{}
		}
		fields[path[0]] = set(fields[path[0]], path[1:])
		return fields
	}
	edited := object.Object{Unstructured: base.DeepCopy()}
	set(edited.Object, e.path)
	return edited
}

func editsOf(t reflect.Type, path []string) (edits []edit) {
	with := func(values ...any) []edit {
		for _, value := range values {
			edits = append(edits, edit{path, value})
		}
		return edits
	}
	below := func(t reflect.Type, name string) []edit { return editsOf(t, append(slices.Clip(path), name)) }
	switch {
	case t.Kind() == reflect.Pointer:
		return editsOf(t.Elem(), path)
	case t == reflect.TypeFor[metav1.ObjectMeta]():
		return slices.Concat(below(reflect.TypeFor[map[string]string](), "labels"), below(reflect.TypeFor[[]string](), "finalizers"))
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return with(int64(-1), int64(2), "200%")
	case t.Kind() == reflect.String:
		return with("", "a", "Not_valid!")
	case t.Kind() == reflect.Bool:
		return with(true, false)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return with("aGk=")
	case t.Kind() == reflect.Slice:
		return below(t.Elem(), "")
	case t.Kind() == reflect.Map:
		return slices.Concat(below(t.Elem(), "cpu"), below(t.Elem(), "Not_valid!"))
	case t.Kind() != reflect.Struct:
		return with(int64(-1), int64(0), int64(2))
	}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "status" && len(path) == 0, f.Type == reflect.TypeFor[metav1.TypeMeta]():
		case name == "":
			edits = append(edits, editsOf(f.Type, path)...)
		default:
			edits = append(edits, below(f.Type, name)...)
		}
	}
	return edits
}

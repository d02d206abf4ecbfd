package model_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var widget = schema.GroupKind{Group: "example.com", Kind: "Widget"}

func parse(t *testing.T, documents ...string) []object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("a.yaml", strings.Join(documents, "\n---\n")))
	require.NoError(t, err)
	return objects
}

// widgets is a CRD that serves one version, and has another that it doesn't.
func widgets(version string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Cluster, names: {kind: Widget},
  versions: [{name: %s, served: true, storage: true}, {name: v1alpha1, served: false}]}}`, version)
}

// chart is a dependency that is yet to be applied.
func chart(t *testing.T, documents ...string) model.Dependency {
	snapshot := model.Snapshot{}
	d := model.Dependency{Name: "dep", Release: object.Release{Namespace: "ns", Name: "dep"}, Pending: true, Objects: model.Fixed(snapshot)}
	for _, o := range parse(t, documents...) {
		if snapshot.Add(o.Unstructured); o.Kind() == object.CRD {
			d.CRDs = append(d.CRDs, model.Summarize(o.Unstructured))
		}
	}
	return d
}

func offline(t *testing.T, version string, dependencies ...model.Dependency) *model.Model {
	t.Helper()
	base, err := model.Offline(version, nil)
	require.NoError(t, err)
	return model.New(base, dependencies)
}

func exampleAPIs(m *model.Model) []string {
	return slices.DeleteFunc(m.APIs.Names(), func(name string) bool { return !strings.HasPrefix(name, "example.com") })
}

func TestLibraryVersionMatchesGoMod(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../../go.mod")
	require.NoError(t, err)
	match := regexp.MustCompile(`k8s\.io/client-go v0\.(\S+)`).FindSubmatch(data)
	require.NotNil(t, match)
	assert.Equal(t, "1."+string(match[1]), model.LibraryVersion)
	assert.Equal(t, "v"+model.LibraryVersion, offline(t, "").Version.GitVersion)
}

func TestAPIVersionsHoldBothFormsOfServedVersionsOnly(t *testing.T) {
	t.Parallel()
	assert.Empty(t, exampleAPIs(offline(t, "")))
	m := offline(t, "", chart(t, widgets("v1")))
	assert.Equal(t, []string{"example.com/v1", "example.com/v1/Widget"}, exampleAPIs(m))
	api, _ := m.APIs.Find(widget.WithVersion("v1"))
	assert.Equal(t, kube.API{GroupVersionKind: widget.WithVersion("v1"), Resource: "widgets"}, api)
}

func TestOfflineBaselineServesWhatThatVersionDid(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ api, serves, lacks string }{
		{"policy/v1beta1/PodDisruptionBudget", "1.24", "1.25"},
		{"autoscaling/v2/HorizontalPodAutoscaler", "v1.23.0", "1.22.9"},
		{"admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy", "1.30.1-eks-abc", "1.29"},
	} {
		assert.Contains(t, offline(t, c.serves).APIs.Names(), c.api)
		assert.NotContains(t, offline(t, c.lacks).APIs.Names(), c.api)
	}
	current := offline(t, "").APIs.Names()
	assert.Subset(t, current, []string{"v1", "v1/Pod", "apps/v1", "apps/v1/Deployment", "apiextensions.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"})
	assert.NotRegexp(t, "alpha|beta", strings.Join(current, " "))

	_, err := model.Offline("latest", nil)
	assert.ErrorContains(t, err, `"latest" is not a Kubernetes version`)
}

func TestOfflineVersionIsWhatSuchAServerReports(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"1.34":                "v1.34.0",
		"1.34+":               "v1.34.0",
		"1.34.3":              "v1.34.3",
		"v1.34.3-eks-1a2b3c4": "v1.34.3-eks-1a2b3c4",
		"1.34.3-gke.100":      "v1.34.3-gke.100",
		"v1.34.3+k3s1":        "v1.34.3+k3s1",
		"v1.34.0-rc.1+k3s1":   "v1.34.0-rc.1+k3s1",
	} {
		got := offline(t, given).Version
		assert.Equal(t, []string{want, "1", "34"}, []string{got.GitVersion, got.Major, got.Minor}, given)
	}
}

func TestOfflineBaselineKnowsScopes(t *testing.T) {
	t.Parallel()
	m := offline(t, "")
	for kind, want := range map[schema.GroupKind]bool{object.Deployment: true, object.Secret: true, object.Namespace: false, object.CRD: false, object.MutatingWebhook: false} {
		namespaced, known := m.APIs.Scope(kind)
		assert.True(t, known, kind)
		assert.Equal(t, want, namespaced, kind)
	}
}

func TestOnlyAPendingChartOverridesALiveCluster(t *testing.T) {
	t.Parallel()
	cluster := model.Live(&kube.Client{}, model.New(model.Base{Catalog: kube.NewCatalog(nil)}, []model.Dependency{chart(t, widgets("v1"))}).APIs)
	pending := chart(t, widgets("v2"))
	applied, expected := pending, pending
	applied.Pending, expected.Expected = false, true
	for name, c := range map[string]struct {
		model *model.Model
		want  string
	}{
		"pending":           {model.New(cluster, []model.Dependency{pending}), "v2"},
		"applied":           {model.New(cluster, []model.Dependency{applied}), "v1"},
		"expected":          {model.New(cluster, []model.Dependency{expected}), "v1"},
		"applied, offline":  {offline(t, "", applied), "v2"},
		"expected, offline": {offline(t, "", expected), "v2"},
		"the later wins":    {offline(t, "", pending).With(chart(t, widgets("v3"))), "v3"},
	} {
		assert.Equal(t, []string{"example.com/" + c.want, "example.com/" + c.want + "/Widget"}, exampleAPIs(c.model), name)
		assert.True(t, c.model.Declared(widget), name)
	}
}

func TestAPIDeclaredWithoutAKindPromisesAny(t *testing.T) {
	t.Parallel()
	m := offline(t, "", model.Dependency{APIs: []string{"example.com/v1", "example.com/v2/Widget"}})
	assert.Equal(t, []string{"example.com/v1", "example.com/v2", "example.com/v2/Widget"}, exampleAPIs(m))
	assert.True(t, m.APIs.ServesUnknownKinds(schema.GroupVersion{Group: "example.com", Version: "v1"}))
	assert.False(t, m.APIs.ServesUnknownKinds(schema.GroupVersion{Group: "example.com", Version: "v2"}))
	assert.False(t, m.Declared(schema.GroupKind{Group: "example.org", Kind: "Widget"}))
}

func TestCRDDigestFollowsVersionsButNotTheWebhookCertificate(t *testing.T) {
	t.Parallel()
	digest := func(text string) string { return model.Summarize(parse(t, text)[0].Unstructured).Digest }
	with := func(old, more string) string { return digest(strings.Replace(widgets("v1"), old, more+", "+old, 1)) }
	assert.Equal(t, digest(widgets("v1")), with("scope", "conversion: {webhook: {clientConfig: {caBundle: YQ==}}}"))
	assert.NotEqual(t, digest(widgets("v1")), with("storage", "schema: {openAPIV3Schema: {type: object}}"))
}

func TestModelKnowsWhatAPendingChartBringsAndGivesUp(t *testing.T) {
	t.Parallel()
	d := chart(t, "{apiVersion: v1, kind: Namespace, metadata: {name: kept}}")
	m := offline(t, "", d)
	kept, dropped := object.Key{GroupKind: object.Namespace, Name: "kept"}, object.Key{GroupKind: object.Namespace, Name: "dropped"}
	assert.True(t, m.Will(t.Context(), kept))
	assert.False(t, m.Will(t.Context(), dropped))
	assert.True(t, m.Releases(t.Context(), d.Release, dropped))
	assert.False(t, m.Releases(t.Context(), d.Release, kept))
	assert.False(t, m.Releases(t.Context(), object.Release{Name: "another"}, dropped))
}

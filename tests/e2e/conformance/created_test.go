package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// createdAndLive returns the objects that the provider or Helm created and that still exist. It goes by the audit log,
// so it doesn't depend on how either marks or lists them.
func createdAndLive(t *testing.T, c *cluster.Cluster) []*unstructured.Unstructured {
	requests, err := c.Audit()
	require.NoError(t, err)
	paths := map[string]bool{}
	for _, r := range requests {
		// A review is answered as created, and has no name.
		if r.Code == http.StatusCreated && r.Object.Name != "" {
			at, _, _ := strings.Cut(r.URI, "?")
			if r.Verb != "create" {
				at = path.Dir(at)
			}
			paths[at+"/"+r.Object.Name] = true
		}
	}
	var objects []*unstructured.Unstructured
	for _, at := range slices.Sorted(maps.Keys(paths)) {
		body, err := c.Client.Discovery().RESTClient().Get().AbsPath(at).SetHeader("Accept", "application/json").DoRaw(t.Context())
		if apierrors.IsNotFound(err) {
			continue
		}
		require.NoError(t, err, at)
		object := &unstructured.Unstructured{}
		require.NoError(t, object.UnmarshalJSON(body))
		objects = append(objects, object)
	}
	return objects
}

// createdBy returns createdAndLive by chart, where records, locks and strays come under no name. The namespaces that
// createNamespace made are left out: as with Helm, they belong to no release.
func createdBy(t *testing.T, c *cluster.Cluster, subjects []*subject) map[string][]*unstructured.Unstructured {
	byChart := map[string][]*unstructured.Unstructured{}
	for _, o := range createdAndLive(t, c) {
		owner := releaseOf(o)
		if owner == "" && o.GetKind() == "Namespace" &&
			slices.ContainsFunc(subjects, func(s *subject) bool { return s.Namespace == o.GetName() }) {
			continue
		}
		// Hooks and crds/ carry no release.
		id := identify(o, "")
		for _, s := range subjects {
			if owner == "" && (slices.Contains(s.first.objects, id) || slices.Contains(s.second.objects, id)) {
				owner = s.Name
			}
		}
		byChart[owner] = append(byChart[owner], o)
	}
	return byChart
}

// describe names an object as the provider's messages do.
func describe(o *unstructured.Unstructured) string {
	return o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName())
}

func releaseOf(o *unstructured.Unstructured) string {
	return o.GetAnnotations()["meta.helm.sh/release-name"]
}

// whyLeft returns the rule by which an object may outlast a destroy, or an error if there is none.
func whyLeft(o *unstructured.Unstructured, fromFolder bool, left []*unstructured.Unstructured) (string, error) {
	annotations := o.GetAnnotations()
	switch {
	case o.GetDeletionTimestamp() != nil:
		return "", fmt.Errorf("%s is still being deleted", describe(o))
	case annotations["helm.sh/resource-policy"] == "keep":
		return "keep policy", nil
	case fromFolder:
		return "`crds/`", nil
	case annotations[hookAnnotation] != "" && !strings.Contains(annotations["helm.sh/hook-delete-policy"], "hook-succeeded"):
		return "hooks", nil
	case o.GetKind() == crdKind && slices.ContainsFunc(left, func(other *unstructured.Unstructured) bool {
		return other.GetKind() == cluster.Field(o, ".spec.names.kind") && other.GroupVersionKind().Group == cluster.Field(o, ".spec.group")
	}):
		return "CRDs in use", nil
	}
	return "", fmt.Errorf("%s is left", describe(o))
}

func TestOnlyKeptObjectsMayBeLeft(t *testing.T) {
	object := func(text string) *unstructured.Unstructured { return newDocument("", text).object() }
	annotated := func(annotations string) *unstructured.Unstructured {
		return object("{kind: Job, metadata: {name: a, annotations: {" + annotations + "}}}")
	}
	crd := object("{kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Widget}}}")
	widgets := []*unstructured.Unstructured{object("{apiVersion: example.com/v1, kind: Widget}")}

	for _, kept := range []*unstructured.Unstructured{annotated("helm.sh/resource-policy: keep"), annotated("helm.sh/hook: pre-install"), crd} {
		_, err := whyLeft(kept, false, widgets)
		assert.NoError(t, err)
	}
	for _, stray := range []*unstructured.Unstructured{annotated(""), annotated("helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded"), crd} {
		_, err := whyLeft(stray, false, nil)
		assert.ErrorContains(t, err, "is left")
	}
}

package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/restmapper"
)

// WaitTimeout bounds each wait of a test. It is generous because CI machines are slow.
const WaitTimeout = 2 * time.Minute

// Kube is one test's kubectl: its methods fail the test on any error.
//
// A kind is written as kubectl takes it in full: "Deployment", "deployments" or "widgets.example.com".
type Kube struct {
	*Cluster
	// Namespace is where namespaced objects are read and written.
	Namespace string

	t testing.TB
}

// For returns a Kube with a new namespace of its own. The namespace stays until the cluster stops.
func (c *Cluster) For(t testing.TB) *Kube {
	t.Helper()
	k := &Kube{Cluster: c, Namespace: "test-" + strings.ToLower(rand.Text()[:8]), t: t}
	k.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + k.Namespace + "}}")
	k.WaitFor("ServiceAccount", "default", Exists)
	return k
}

// In returns a Kube for another namespace, which need not exist.
func (k *Kube) In(namespace string) *Kube {
	return &Kube{Cluster: k.Cluster, Namespace: namespace, t: k.t}
}

// OlderThan reports whether the API server is older than a version such as "1.34".
func (k *Kube) OlderThan(minor string) bool {
	k.t.Helper()
	reported, err := k.Client.Discovery().ServerVersion()
	require.NoError(k.t, err)
	return version.MustParseGeneric(reported.GitVersion).LessThan(version.MustParseGeneric(minor))
}

// Apply applies YAML documents in order, on the server and by force, as the field manager "kubectl". It waits for each
// kind to be served, so a CRD and its instance can come together.
func (k *Kube) Apply(manifest string) {
	k.t.Helper()
	k.ApplyAs("kubectl", manifest)
}

// ApplyAs is Apply for another field manager.
func (k *Kube) ApplyAs(manager, manifest string) {
	k.t.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(k.t, err)
		if object.Object == nil {
			continue
		}
		scope := k
		if object.GetNamespace() != "" {
			scope = k.In(object.GetNamespace())
		}
		gvk := object.GroupVersionKind()
		var client dynamic.ResourceInterface
		k.Eventually(gvk.String()+" to be served", func() bool {
			client = scope.find(gvk.GroupVersion().WithResource(gvk.Kind))
			return client != nil
		})
		_, err = client.Apply(k.ctx(), object.GetName(), &object, metav1.ApplyOptions{FieldManager: manager, Force: true})
		require.NoError(k.t, err)
	}
}

// Get returns an object, or nil if it is absent or its kind is not served.
func (k *Kube) Get(kind, name string) *unstructured.Unstructured {
	k.t.Helper()
	client := k.findKind(kind)
	if client == nil {
		return nil
	}
	object, err := client.Get(k.ctx(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(k.t, err)
	return object
}

// List returns the objects that match a label selector, which may be empty.
func (k *Kube) List(kind, selector string) []unstructured.Unstructured {
	k.t.Helper()
	list, err := k.Resource(kind).List(k.ctx(), metav1.ListOptions{LabelSelector: selector})
	require.NoError(k.t, err)
	return list.Items
}

// Patch applies a merge patch, written in YAML or JSON, as the given field manager. Add "status" to patch the status.
func (k *Kube) Patch(kind, name, manager, patch string, subresource ...string) {
	k.t.Helper()
	k.patch(kind, name, manager, patch, types.MergePatchType, subresource...)
}

// Merge is Patch with a strategic merge patch, which changes single items in the lists of a built-in kind.
func (k *Kube) Merge(kind, name, manager, patch string) {
	k.t.Helper()
	k.patch(kind, name, manager, patch, types.StrategicMergePatchType)
}

func (k *Kube) patch(kind, name, manager, patch string, format types.PatchType, subresource ...string) {
	k.t.Helper()
	// As YAML even when it starts with a brace.
	body, err := yaml.ToJSON([]byte("---\n" + patch))
	require.NoError(k.t, err)
	_, err = k.Resource(kind).Patch(k.ctx(), name, format, body, metav1.PatchOptions{FieldManager: manager}, subresource...)
	require.NoError(k.t, err)
}

// Own makes one object the owner of another, as an operator does.
func (k *Kube) Own(ownerKind, ownerName, kind, name string) {
	k.t.Helper()
	owner := k.WaitFor(ownerKind, ownerName, Exists)
	k.Patch(kind, name, "operator", fmt.Sprintf("{metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]}}",
		owner.GetAPIVersion(), owner.GetKind(), ownerName, owner.GetUID()))
}

// Delete starts to delete an object and its dependents, and doesn't wait.
func (k *Kube) Delete(kind, name string) {
	k.t.Helper()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	require.NoError(k.t, k.Resource(kind).Delete(k.ctx(), name, options))
}

// WaitFor waits until an object, which is nil while absent, meets a condition, and returns it.
func (k *Kube) WaitFor(kind, name string, met Condition) *unstructured.Unstructured {
	k.t.Helper()
	var object *unstructured.Unstructured
	err := poll(func() bool {
		object = k.Get(kind, name)
		return met(object)
	})
	require.NoError(k.t, err, "waiting for %s %s, last seen as %v", kind, name, object)
	return object
}

// Eventually waits until met returns true.
func (k *Kube) Eventually(what string, met func() bool) {
	k.t.Helper()
	require.NoError(k.t, poll(met), "waiting for %s", what)
}

// Account returns the kubeconfig and user name of a new ServiceAccount that has a ClusterRole, such as "view", either
// everywhere or only in this namespace.
func (k *Kube) Account(clusterRole string, everywhere bool) (kubeconfig, user string) {
	k.t.Helper()
	name := "account-" + strings.ToLower(rand.Text()[:8])
	user = "system:serviceaccount:" + k.Namespace + ":" + name
	binding := "RoleBinding"
	if everywhere {
		binding = "ClusterRoleBinding"
	}
	k.Apply(fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: {name: %s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %q}
subjects: [{kind: ServiceAccount, namespace: %s, name: %[2]s}]`, binding, name, clusterRole, k.Namespace))
	kubeconfig, err := k.KubeconfigFor(k.ctx(), k.Namespace, name)
	require.NoError(k.t, err)
	return kubeconfig, user
}

// Requests returns a user's entries in the audit log.
func (k *Kube) Requests(user string) []Request {
	k.t.Helper()
	requests, err := k.Audit()
	require.NoError(k.t, err)
	return slices.DeleteFunc(requests, func(r Request) bool { return r.User != user })
}

// Resource returns a client for a kind, which must be served.
func (k *Kube) Resource(kind string) dynamic.ResourceInterface {
	k.t.Helper()
	client := k.findKind(kind)
	require.NotNil(k.t, client, "the cluster doesn't serve %s", kind)
	return client
}

func (k *Kube) findKind(kind string) dynamic.ResourceInterface {
	k.t.Helper()
	return k.find(schema.ParseGroupResource(kind).WithVersion(""))
}

// find returns nil for a kind that is not served.
func (k *Kube) find(partial schema.GroupVersionResource) dynamic.ResourceInterface {
	k.t.Helper()
	mapping, err := k.mapping(partial)
	if meta.IsNoMatchError(err) {
		return nil
	}
	require.NoError(k.t, err)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return k.Dynamic.Resource(mapping.Resource)
	}
	return k.Dynamic.Resource(mapping.Resource).Namespace(k.Namespace)
}

// mapping asks discovery once for a built-in kind, and each time for any other, since tests add and remove CRDs.
func (c *Cluster) mapping(partial schema.GroupVersionResource) (*meta.RESTMapping, error) {
	if known, ok := c.builtInKinds.Load(partial); ok {
		return known.(*meta.RESTMapping), nil
	}
	groups, err := restmapper.GetAPIGroupResources(c.Client.Discovery())
	if err != nil {
		return nil, err
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	gvk, err := mapper.KindFor(partial)
	if err != nil {
		return nil, err
	}
	mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	if err == nil && (scheme.Scheme.IsGroupRegistered(gvk.Group) || gvk.Kind == "CustomResourceDefinition") {
		c.builtInKinds.Store(partial, mapping)
	}
	return mapping, err
}

// ctx outlives the test's own context, so that a Kube works in cleanups.
func (k *Kube) ctx() context.Context { return context.WithoutCancel(k.t.Context()) }

func poll(met func() bool) error {
	return wait.PollUntilContextTimeout(context.Background(), 2*pollInterval, WaitTimeout, true,
		func(context.Context) (bool, error) { return met(), nil })
}

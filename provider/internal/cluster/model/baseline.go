package model

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// LibraryVersion is the Kubernetes version of our client libraries. A test keeps it in step with go.mod.
const LibraryVersion = "1.37.2"

// Since Kubernetes 1.24, new beta APIs are off by default.
const lastMinorWithBetas = 23

// Base is what a model starts from: a cluster, or a stand-in for a new one.
type Base struct {
	// Cluster is nil offline.
	Cluster *kube.Client
	Catalog *kube.Catalog
	Version version.Info

	// assumed holds the APIs of a cluster that is only taken to run Version.
	assumed *kube.Catalog
	// standIns answer the lookups by name that no cluster does.
	standIns Snapshot
}

// Offline reports whether there is no cluster.
func (b Base) Offline() bool { return b.Cluster == nil }

// read asks the live cluster for one object, or with no name for all of a kind.
func (b Base) read(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) ([]*unstructured.Unstructured, error) {
	api, served := b.Catalog.Find(kind)
	if !served || api.Namespaced && namespace == "" && name != "" {
		return nil, nil
	}
	resource := b.Cluster.Resource(api, namespace)
	if name != "" {
		u, err := resource.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return []*unstructured.Unstructured{u}, nil
	}
	list, err := resource.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects, nil
}

// Live starts from a cluster.
func Live(cluster *kube.Client, catalog *kube.Catalog) Base {
	return Base{Cluster: cluster, Catalog: catalog, Version: cluster.Version}
}

// Offline starts from a new cluster of the given version that also serves the named APIs.
func Offline(kubeVersion string, extra []string) (Base, error) {
	info, minor, err := reportedVersion(cmp.Or(kubeVersion, LibraryVersion))
	if err != nil {
		return Base{}, err
	}
	apis := builtIn(minor)
	for _, name := range extra {
		apis = append(apis, named(name))
	}
	return Base{Catalog: kube.NewCatalog(apis), Version: info}, nil
}

// named describes an API of which only the name is known.
func named(name string) kube.API {
	api := kube.API{GroupVersionKind: kube.ParseAPI(name), Namespaced: true, UnknownResource: true}
	if api.Kind != "" {
		api.Resource = strings.ToLower(api.Kind) + "s"
	}
	return api
}

// builtIn lists the APIs of a new cluster. Only client-go's typed clients know each kind's scope and plural.
func builtIn(minor int) []kube.API {
	apis := []kube.API{
		{GroupVersionKind: object.CRD.WithVersion("v1"), Resource: "customresourcedefinitions"},
		{GroupVersionKind: object.APIService.WithVersion("v1"), Resource: "apiservices"},
	}
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for resource := range group.Type.Out(0).Methods() {
			if resource.Type.NumOut() != 1 {
				continue
			}
			create, ok := resource.Type.Out(0).MethodByName("Create")
			if !ok {
				continue
			}
			example, ok := reflect.New(create.Type.Out(0).Elem()).Interface().(runtime.Object)
			if !ok {
				continue
			}
			if kinds, _, err := scheme.Scheme.ObjectKinds(example); err == nil && servedAt(minor, kinds[0]) {
				apis = append(apis, kube.API{GroupVersionKind: kinds[0], Resource: strings.ToLower(resource.Name), Namespaced: resource.Type.NumIn() == 1})
			}
		}
	}
	return apis
}

// servedAt reports whether a new cluster of some minor version serves an API.
func servedAt(minor int, kind schema.GroupVersionKind) bool {
	life, _ := LifecycleOf(kind)
	isOff := strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta") && life.Introduced > lastMinorWithBetas
	return !isOff && life.spans(minor)
}

// newClusterObjects are what charts look up to learn whether a cluster is there at all.
func newClusterObjects(kind schema.GroupVersionKind) []*unstructured.Unstructured {
	names := map[schema.GroupKind][]string{
		object.Namespace:   {"default", "kube-node-lease", "kube-public", "kube-system"},
		object.ClusterRole: {"admin", "cluster-admin", "edit", "view"},
	}
	var objects []*unstructured.Unstructured
	for _, name := range names[kind.GroupKind()] {
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(kind)
		u.SetName(name)
		objects = append(objects, u)
	}
	return objects
}

package render

import (
	"context"
	"errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// query is a template's call of `lookup`, which a worker passes to the provider. Without a name it asks for a list.
type query struct{ APIVersion, Kind, Namespace, Name string }

// answer has no content if nothing was found.
type answer struct {
	Content any
	Failure string
}

func (q query) answer(ctx context.Context, lookups engine.Cluster) *answer {
	switch found, err := q.read(ctx, lookups); {
	case apierrors.IsNotFound(err):
		return &answer{}
	case err != nil:
		return &answer{Failure: err.Error()}
	default:
		return &answer{Content: pack(found.UnstructuredContent())}
	}
}

func (q query) read(ctx context.Context, lookups engine.Cluster) (runtime.Unstructured, error) {
	all, namespaced, err := lookups.GetClientFor(q.APIVersion, q.Kind)
	if err != nil {
		return nil, err
	}
	var client dynamic.ResourceInterface = all
	if namespaced && q.Namespace != "" {
		client = all.Namespace(q.Namespace)
	}
	if q.Name == "" {
		return client.List(ctx, metav1.ListOptions{})
	}
	return client.Get(ctx, q.Name, metav1.GetOptions{})
}

// relay is the cluster as a worker sees it. It implements engine.Cluster, and the methods that Helm calls on a client.
type relay struct {
	dynamic.NamespaceableResourceInterface
	ask   func(query) *answer
	query query
}

func (r relay) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	r.query = query{APIVersion: apiVersion, Kind: kind}
	// The provider drops the namespace of a kind that has none.
	return r, true, nil
}

func (r relay) Namespace(namespace string) dynamic.ResourceInterface {
	r.query.Namespace = namespace
	return r
}

func (r relay) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	r.query.Name = name
	found := &unstructured.Unstructured{}
	return found, r.fill(found)
}

func (r relay) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found := &unstructured.UnstructuredList{}
	return found, r.fill(found)
}

func (r relay) fill(found runtime.Unstructured) error {
	switch a := r.ask(r.query); {
	case a.Failure != "":
		return errors.New(a.Failure)
	case a.Content == nil:
		return apierrors.NewNotFound(schema.GroupResource{Resource: r.query.Kind}, r.query.Name)
	default:
		found.SetUnstructuredContent(unpackMap(a.Content))
		return nil
	}
}

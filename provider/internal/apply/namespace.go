package apply

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Home is the key of the release's namespace.
func (a *Applier) Home() object.Key {
	return object.Key{GroupKind: object.Namespace, Name: a.Release.Namespace}
}

// CreateNamespace creates the release's namespace if it is missing, in a way that lets a chart adopt it.
func (a *Applier) CreateNamespace(ctx context.Context) error {
	namespace := a.Home().Stub()
	namespace.Source = "createNamespace"
	namespace.SetLabels(map[string]string{"name": a.Release.Namespace})
	namespace.SetAnnotations(map[string]string{object.Adoptable: "true"})
	live, err := a.Cluster.Head(ctx, a.Home(), "v1")
	if apierrors.IsForbidden(err) {
		// Credentials for one namespace can neither see nor create it. Any later write shows whether it exists.
		return nil
	} else if err != nil {
		return err
	}
	return a.persist(ctx, "creating", namespace, &live, func() error {
		if live != nil {
			return nil
		}
		resource, _, err := a.resource(ctx, namespace)
		if err == nil {
			_, err = create(ctx, resource, namespace)
		}
		return err
	})
}

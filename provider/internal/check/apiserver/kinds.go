package apiserver

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Kinds says how the kinds of an update's objects will be served.
type Kinds struct {
	// Unserved holds the objects whose kind won't be. They are not judged.
	Unserved []Unserved
	// Definitions has the custom kinds that will be, in the order of their first objects.
	Definitions []Definition
	// Schemas has those of the manifest's custom kinds.
	Schemas map[schema.GroupKind]*validate.Schema
}

// Unserved is an object with the cluster that it meets, which lacks its API.
type Unserved struct {
	*timeline.Entry
	Model *model.Model
}

// Definition is the CRD of a kind in the cluster that some objects meet.
type Definition struct {
	Kind  schema.GroupKind
	Model *model.Model
	// CRD is nil if it could not be read. Unknown says that its spec depends on unknown inputs.
	CRD     *unstructured.Unstructured
	Unknown bool
}

// servedEntry is an object whose kind will be served. It has a schema if it is a custom resource whose CRD is known.
type servedEntry struct {
	*timeline.Entry
	schema *validate.Schema
}

func resolveKinds(ctx context.Context, u *Update) (kinds Kinds, all []servedEntry, err error) {
	type source struct {
		*model.Model
		schema.GroupKind
	}
	schemas := map[source]*validate.Schema{}
	kinds.Schemas = map[schema.GroupKind]*validate.Schema{}
	for _, e := range u.Timeline.Entries {
		m := modelFor(u, e)
		if _, ok := m.APIs.Find(e.GroupVersionKind()); !ok {
			kinds.Unserved = append(kinds.Unserved, Unserved{e, m})
			continue
		}
		from := source{m, e.Kind()}
		if _, known := schemas[from]; !known && !object.BuiltIn(e.Kind().Group) {
			crd, err := m.Definition(ctx, e.Kind())
			if err != nil && !apierrors.IsForbidden(err) {
				return Kinds{}, nil, fmt.Errorf("reading the CRD of %s: %w", e.Kind(), err)
			}
			definition := Definition{Kind: e.Kind(), Model: m, CRD: crd, Unknown: crd != nil && u.Draft.Unknown.Has(object.KeyOf(crd), "spec")}
			kinds.Definitions = append(kinds.Definitions, definition)
			schemas[from] = definition.schema()
		}
		if schemas[from] != nil && e.Hook == nil {
			kinds.Schemas[e.Kind()] = schemas[from]
		}
		all = append(all, servedEntry{e, schemas[from]})
	}
	return kinds, all, nil
}

func (d Definition) schema() *validate.Schema {
	if d.CRD == nil || d.Unknown {
		return nil
	}
	found, _ := validate.NewSchema(d.CRD) // A CRD with no versions has a fault of its own.
	return found
}

// modelFor leaves out the CRDs of the manifest for a hook that comes before it.
func modelFor(u *Update, e *timeline.Entry) *model.Model {
	isPreHook := e.Hook != nil && e.Turn < u.Timeline.Manifest
	if !isPreHook || object.BuiltIn(e.Kind().Group) {
		return u.Model
	}
	crd := crdOf(u.Model, e.GroupVersionKind())
	isDeployed := u.Model.Offline() && u.Digests[crd.ID()] != ""
	if isDeployed || u.Timeline.Before(e.Turn).Touched(crd) {
		return u.Model
	}
	return u.Draft.FolderModel
}

func crdOf(m *model.Model, kind schema.GroupVersionKind) object.Key {
	api, _ := m.APIs.Find(kind)
	return object.Key{GroupKind: object.CRD, Name: api.GVR().GroupResource().String()}
}

package model

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Lookups answers the `lookup` calls of a chart's renders, and notes those that it had to guess.
type Lookups struct {
	// Helm's engine passes no context of its own.
	ctx        context.Context
	model      *Model
	lenient    bool
	unanswered map[object.Key]bool
	missedCRDs map[string]bool
	named      map[object.Key]bool
	// Asked says that a template looked something up, and ReadSecrets that it was given a Secret's data.
	Asked, ReadSecrets bool
	// alter, if set, rewrites that data.
	alter func(string) string
}

// Altering starts another series of lookups, which give each value of a Secret as alter rewrites it.
func (l *Lookups) Altering(alter func(string) string) *Lookups {
	altering := l.model.Lookups(l.ctx, l.lenient)
	altering.alter = alter
	return altering
}

// Lookups starts a series of lookups. If lenient, one that RBAC forbids is answered as on a new cluster.
func (m *Model) Lookups(ctx context.Context, lenient bool) *Lookups {
	return &Lookups{ctx: ctx, model: m, lenient: lenient, unanswered: map[object.Key]bool{}, missedCRDs: map[string]bool{}, named: map[object.Key]bool{}}
}

// Unanswered names the lookups that no cluster answered.
func (l *Lookups) Unanswered() (names []string) {
	for key := range l.unanswered {
		names = append(names, describe(key))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Missed is Unanswered as keys, in no order. That of a list has no name.
func (l *Lookups) Missed() []object.Key { return slices.Collect(maps.Keys(l.unanswered)) }

// AskedFor reports an object that was looked up by its name.
func (l *Lookups) AskedFor(key object.Key) bool { return l.named[key] }

// MissedCRDs names the CRDs that were looked up and not found.
func (l *Lookups) MissedCRDs() []string { return slices.Sorted(maps.Keys(l.missedCRDs)) }

// GetClientFor implements Helm's engine.ClientProvider.
func (l *Lookups) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	l.Asked = true
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	api, ok := l.model.APIs.Find(gvk)
	if !ok {
		// Charts use lookup to probe for a kind. Helm fails if its whole group is missing; here that is empty too.
		api = kube.API{GroupVersionKind: gvk}
	}
	return lookup{Lookups: l, api: api}, api.Namespaced, nil
}

// lookup implements the two methods that Helm calls: Get and List.
type lookup struct {
	dynamic.NamespaceableResourceInterface
	*Lookups
	api       kube.API
	namespace string
}

func (l lookup) Namespace(namespace string) dynamic.ResourceInterface {
	l.namespace = namespace
	return l
}

func (l lookup) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	key := object.Key{GroupKind: l.api.GroupKind(), Namespace: l.namespace, Name: name}
	l.named[key] = true
	found := l.pending(func(k object.Key) bool { return k == key })
	if len(found) == 0 {
		existing, err := l.existing(key)
		if err != nil {
			return nil, err
		}
		found = existing
	}
	if found[key] == nil {
		if key.GroupKind == object.CRD {
			l.missedCRDs[name] = true
		}
		return nil, apierrors.NewNotFound(l.api.GVR().GroupResource(), name)
	}
	return l.handOver(found[key]), nil
}

func (l lookup) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := l.existing(object.Key{GroupKind: l.api.GroupKind(), Namespace: l.namespace})
	if err != nil {
		return nil, err
	}
	if l.api.Resource == "" {
		return nil, apierrors.NewNotFound(l.api.GVR().GroupResource(), "")
	}
	maps.Copy(found, l.pending(func(k object.Key) bool {
		return k.GroupKind == l.api.GroupKind() && (l.namespace == "" || k.Namespace == l.namespace)
	}))
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(l.api.GroupVersion().WithKind(l.api.Kind + "List"))
	for _, key := range slices.SortedFunc(maps.Keys(found), object.Compare) {
		list.Items = append(list.Items, *l.handOver(found[key]))
	}
	return list, nil
}

// handOver keeps a Secret that a template reads out of messages, wherever the template puts it.
func (l lookup) handOver(u *unstructured.Unstructured) *unstructured.Unstructured {
	secrets := object.SecretData(u)
	if len(secrets) == 0 {
		return u
	}
	l.ReadSecrets = true
	if l.alter == nil {
		log.Secrets(l.ctx).AddObject(u)
		return u
	}
	data := object.Field[map[string]any](u.Object, "data")
	for name := range data {
		if plain, err := base64.StdEncoding.DecodeString(object.Field[string](data, name)); err == nil {
			data[name] = base64.StdEncoding.EncodeToString([]byte(l.alter(string(plain))))
		}
	}
	return u
}

// pending returns the matching objects that dependencies bring.
func (l lookup) pending(match func(object.Key) bool) map[object.Key]*unstructured.Unstructured {
	found := map[object.Key]*unstructured.Unstructured{}
	if l.api.GroupKind() == object.CRD {
		for _, crd := range l.model.laid {
			if !match(crd.Key()) {
				continue
			}
			if body := crd.from.object(l.ctx, crd.Key()); body != nil {
				found[crd.Key()] = body.DeepCopy()
			} else {
				l.unanswered[crd.Key()] = true
			}
		}
		return found
	}
	for _, d := range l.model.dependencies {
		if !l.model.overlays(&d) {
			continue
		}
		snapshot := d.snapshot(l.ctx)
		for key := range snapshot {
			if match(key) {
				found[key] = snapshot.Get(key)
			}
		}
	}
	return found
}

// existing returns what is in the cluster now: one object, or all of a kind if the key has no name.
func (l lookup) existing(key object.Key) (map[object.Key]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var err error
	if !l.model.Offline() {
		objects, err = l.model.read(l.ctx, l.api.GroupVersionKind, l.namespace, key.Name)
	}
	if l.model.Offline() || l.lenient && apierrors.IsForbidden(err) {
		l.unanswered[key] = true
		objects = append(newClusterObjects(l.api.GroupVersionKind), l.model.applied(l.ctx, key)...)
		if standIn := l.model.standIns.Get(key); standIn != nil {
			objects = append(objects, standIn)
		}
		err = nil
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("looking up %s: %w", describe(key), err)
	}
	found := map[object.Key]*unstructured.Unstructured{}
	for _, u := range objects {
		if !l.model.dropsCRD(u) {
			found[object.KeyOf(u)] = u
		}
	}
	return found, nil
}

func describe(key object.Key) string {
	if key.Name == "" {
		return "the " + key.Kind + " list"
	}
	return key.String()
}

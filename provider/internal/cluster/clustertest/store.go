package clustertest

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// store holds the objects. Each is replaced, and never changed, so an answer may share it.
type store struct {
	objects    map[object.Key]*unstructured.Unstructured
	controller func(*unstructured.Unstructured)
	// events holds every change. A resource version is a count of them.
	events []event
	// changed is closed and replaced at each change.
	changed chan struct{}
	// ahead is how far the server's clock is from the test's.
	ahead time.Duration
}

func (s *store) now() metav1.Time { return metav1.NewTime(time.Now().Add(s.ahead)) }

type event struct {
	kind   watch.EventType
	object *unstructured.Unstructured
}

func newStore() store {
	return store{objects: map[object.Key]*unstructured.Unstructured{}, controller: Ready, changed: make(chan struct{})}
}

func (s *store) record(kind watch.EventType, o *unstructured.Unstructured) {
	s.events = append(s.events, event{kind, o})
	o.SetResourceVersion(strconv.Itoa(len(s.events)))
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *store) put(o *unstructured.Unstructured) {
	kind := watch.Added
	if old := s.objects[object.KeyOf(o)]; old != nil {
		kind = watch.Modified
		o.SetUID(old.GetUID())
		o.SetCreationTimestamp(old.GetCreationTimestamp())
		o.SetGeneration(old.GetGeneration())
		if !reflect.DeepEqual(old.Object["spec"], o.Object["spec"]) {
			o.SetGeneration(old.GetGeneration() + 1)
		}
	} else {
		o.SetUID(types.UID("uid-" + strconv.Itoa(len(s.events))))
		o.SetCreationTimestamp(s.now())
		o.SetGeneration(1)
	}
	s.controller(o)
	s.objects[object.KeyOf(o)] = o
	s.record(kind, o)
}

func (s *store) remove(key object.Key) {
	if old := s.objects[key]; old != nil {
		delete(s.objects, key)
		s.record(watch.Deleted, old.DeepCopy())
	}
}

// serve answers a request about one object.
func (s *store) serve(r Request, resource schema.GroupResource) (*unstructured.Unstructured, error) {
	old := s.objects[r.Key]
	switch {
	case r.Verb == "create" && old != nil:
		return nil, apierrors.NewAlreadyExists(resource, r.Key.Name)
	case r.Verb != "create" && old == nil:
		return nil, apierrors.NewNotFound(resource, r.Key.Name)
	case r.Verb == "get":
		return old, nil
	case r.Verb == "delete":
		return old, s.delete(r, resource, old)
	}
	next, err := written(r, old)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if version := next.GetResourceVersion(); old != nil && version != "" && version != old.GetResourceVersion() {
		return nil, apierrors.NewConflict(resource, r.Key.Name, errModified)
	}
	next.SetNamespace(r.Key.Namespace)
	if !r.DryRun {
		s.put(next)
	}
	return next, nil
}

var errModified = errors.New("the object has been modified")

// written returns the object that a create, an update or a patch asks for.
func written(r Request, old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	next := &unstructured.Unstructured{}
	if r.Verb != "patch" {
		return next, next.UnmarshalJSON(r.Body)
	}
	before, err := old.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(string(r.Body), "[") {
		return nil, errors.New("this server takes only merge patches")
	}
	after, err := jsonpatch.MergePatch(before, r.Body)
	if err != nil {
		return nil, err
	}
	return next, next.UnmarshalJSON(after)
}

// delete leaves an object that has finalizers terminating, until the test removes it.
func (s *store) delete(r Request, resource schema.GroupResource, old *unstructured.Unstructured) error {
	var options metav1.DeleteOptions
	if err := json.Unmarshal(r.Body, &options); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	finalizers := s.finalizersAfter(old, options)
	switch {
	case !meets(old, options.Preconditions):
		return apierrors.NewConflict(resource, r.Key.Name, errModified)
	case r.DryRun:
	case len(finalizers) > 0:
		terminating := old.DeepCopy()
		terminating.SetFinalizers(finalizers)
		terminating.SetDeletionTimestamp(new(s.now()))
		s.put(terminating)
	default:
		s.remove(r.Key)
	}
	return nil
}

// finalizersAfter returns those that a deletion leaves. In the foreground an object that owns others gains one, and otherwise it loses that.
func (s *store) finalizersAfter(o *unstructured.Unstructured, options metav1.DeleteOptions) []string {
	finalizers := slices.DeleteFunc(o.GetFinalizers(), func(name string) bool { return name == metav1.FinalizerDeleteDependents })
	if policy := options.PropagationPolicy; policy == nil || *policy != metav1.DeletePropagationForeground {
		return finalizers
	}
	for _, other := range s.objects {
		if slices.ContainsFunc(other.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == o.GetUID() }) {
			return append(finalizers, metav1.FinalizerDeleteDependents)
		}
	}
	return finalizers
}

func meets(o *unstructured.Unstructured, wanted *metav1.Preconditions) bool {
	if wanted == nil {
		return true
	}
	sameObject := wanted.UID == nil || *wanted.UID == o.GetUID()
	sameVersion := wanted.ResourceVersion == nil || *wanted.ResourceVersion == o.GetResourceVersion()
	return sameObject && sameVersion
}

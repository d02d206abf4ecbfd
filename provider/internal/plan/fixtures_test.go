package plan

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var (
	app   = object.Release{Namespace: "ns", Name: "app"}
	other = object.Release{Namespace: "ns", Name: "other"}

	config = stub("ConfigMap ns/config")
	secret = stub("Secret ns/secret")
	claim  = stub("PersistentVolumeClaim ns/data")
	// A widget has a finalizer, and a monitor has none.
	widget  = finalized(stub("Widget.example.com ns/widget"))
	monitor = stub("Widget.example.com ns/monitor")
	crd     = stub("CustomResourceDefinition.apiextensions.k8s.io widgets.example.com")
	space   = stub("Namespace space")
	job     = stub("Job.batch ns/job")
	account = stub("ServiceAccount ns/account")
)

func stub(id string) object.Object { return object.ParseID(id).Stub() }

// with returns a copy of an object that has more fields, given as YAML.
func with(o object.Object, fields string) object.Object {
	parsed, err := object.Parse(object.Split("test", fmt.Sprintf("{apiVersion: v1, kind: X, metadata: {name: x}, %s}", fields)))
	if err != nil {
		panic(err)
	}
	o = object.Object{Unstructured: o.DeepCopy()}
	for name, value := range parsed[0].Object {
		if o.Object[name] == nil {
			o.Object[name] = value
		}
	}
	return o
}

func hook(o object.Object, events string, policies ...string) object.Hook {
	return object.Hook{Object: o.Annotated(map[string]string{object.HookAnnotation: events}), Events: strings.Split(events, ","), DeletePolicies: policies}
}

// leftBy is a hook's object as a revision of a release left it.
func leftBy(release object.Release, revision int, h object.Hook) object.Object {
	return h.Annotated(map[string]string{attemptAnnotation: fmt.Sprintf("%s %d-%s-0", release, revision, h.Events[0])})
}

func deployed(objects ...object.Object) Revision {
	return Revision{Number: 1, Objects: objects, Deployed: true}
}

func attempt(number int, objects ...object.Object) Revision {
	return Revision{Number: number, Objects: objects}
}

func (r Revision) hooked(hooks ...object.Hook) Revision {
	r.Hooks = hooks
	return r
}

func (r Revision) found(objects ...object.Object) Revision {
	r.Existed = map[object.Key]bool{}
	for _, o := range objects {
		r.Existed[o.Key()] = true
	}
	return r
}

func cluster(objects ...object.Object) map[object.Key]Live {
	live := map[object.Key]Live{}
	for _, o := range objects {
		stored := o.DeepCopy()
		stored.SetUID(types.UID(o.Key().ID()))
		live[o.Key()] = Live{Object: stored}
	}
	return live
}

// holding puts objects inside a CRD or a Namespace.
func holding(live map[object.Key]Live, container object.Object, contents ...object.Object) map[object.Key]Live {
	entry := live[container.Key()]
	for _, o := range contents {
		entry.Contents = append(entry.Contents, Content{Key: o.Key(), Object: o})
	}
	live[container.Key()] = entry
	return live
}

// owning has the garbage collector take objects along with another.
func owning(live map[object.Key]Live, owner object.Object, dependents ...object.Object) map[object.Key]Live {
	entry := live[owner.Key()]
	for _, o := range dependents {
		entry.Dependents = append(entry.Dependents, Content{Key: o.Key(), Object: o})
	}
	live[owner.Key()] = entry
	return live
}

func finalized(o object.Object) object.Object {
	o.SetFinalizers([]string{"example.com/cleanup"})
	return o
}

// statefulSet has the claim template "data", and more fields of its spec.
func statefulSet(fields string) object.Object {
	return with(stub("StatefulSet.apps ns/db"), "spec: {volumeClaimTemplates: [{metadata: {name: data}}], "+fields+"}")
}

func terminating(o object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetDeletionTimestamp(new(metav1.Now()))
	return o
}

// outline words steps as "action name", with a "!" for a loss of data.
func outline(steps []Step) string {
	var words []string
	for _, step := range steps {
		if step.Action != None {
			words = append(words, fmt.Sprint(step.Action, " ", step.GetName(), map[bool]string{true: "!"}[step.LosesData()]))
		}
	}
	return strings.Join(words, ", ")
}

func plan(request Request) Change {
	request.Release = app
	request.Progress.Revision = request.Target.Number
	return Make(request)
}

func managedBy(manager string, o object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: manager}})
	return o
}

func controlledBy(owner, o object.Object) object.Object {
	o = object.Object{Unstructured: o.DeepCopy()}
	o.SetOwnerReferences([]metav1.OwnerReference{{Kind: owner.GetKind(), Name: owner.GetName(), Controller: new(true)}})
	return o
}

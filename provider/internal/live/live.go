// Package live reads what the cluster holds, in the form that change.Plan takes.
package live

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Objects is what the cluster holds under some names.
type Objects = map[object.Key]change.Live

// Heads reads the metadata of objects.
func Heads(ctx context.Context, cluster *kube.Client, objects []object.Object) (Objects, error) {
	survey, err := cluster.SurveyHeads(ctx, objects)
	return fromSurvey(survey), err
}

// Whole reads whole objects. The data of Secrets among them is kept out of ctx's messages.
func Whole(ctx context.Context, cluster *kube.Client, objects []object.Object) (Objects, error) {
	survey, err := cluster.Survey(ctx, objects)
	for _, found := range survey.Live {
		report.Secrets(ctx).AddPossible(object.SecretData(found)...)
	}
	return fromSurvey(survey), err
}

func fromSurvey[T any, Pointer interface {
	*T
	metav1.Object
}](survey kube.Survey[T]) Objects {
	objects := Objects{}
	for key, found := range survey.Live {
		objects[key] = change.Live{Object: Pointer(found)}
	}
	for key, err := range survey.Unread {
		objects[key] = change.Live{Unread: err}
	}
	return objects
}

// Survey returns a request with all that Plan needs to know of the cluster, which is nil offline.
func Survey(ctx context.Context, cluster *kube.Client, request change.Request) (change.Request, error) {
	if request.Offline = cluster == nil; request.Offline {
		return request, nil
	}
	whole, heads := request.Reads()
	found := make([]Objects, 2)
	reads := []func() (Objects, error){
		func() (Objects, error) { return Whole(ctx, cluster, whole) },
		func() (Objects, error) { return Heads(ctx, cluster, heads) },
	}
	if err := kube.Each(ctx, reads, func(i int, read func() (Objects, error)) (err error) {
		found[i], err = read()
		return err
	}); err != nil {
		return request, err
	}
	known := request.Live
	request.Live = Objects{}
	for _, objects := range append(found, known) {
		for key, entry := range objects {
			if _, read := request.Live[key]; !read {
				request.Live[key] = entry
			}
		}
	}
	if request.Operation == change.Repair {
		return request, nil
	}

	return lookCloser(ctx, cluster, request)
}

// lookCloser reads what surrounds the objects that a first plan would delete or scale down.
func lookCloser(ctx context.Context, cluster *kube.Client, request change.Request) (change.Request, error) {
	first := change.Plan(unprotected(request))
	request, err := addAutoscalers(ctx, cluster, request, change.Objects(change.Where(first.Writes, change.Step.DropsReplicas)))
	if err != nil {
		return request, err
	}
	if request.Orphans, err = podsBeside(ctx, cluster, change.Objects(change.Where(first.Writes, request.Policy.MayAdoptPods))); err != nil {
		return request, err
	}
	deletions := change.Objects(change.Where(first.Steps(), func(step change.Step) bool {
		return step.Action == change.Delete && request.Live[step.Key()].Object != nil
	}))
	if err := AddContents(ctx, cluster, request.Live, deletions); err != nil {
		return request, err
	}
	claims := object.OfKind(deletions, object.VolumeClaim)
	if request.Operation != change.Uninstall {
		if request.ClaimUsers, err = claimUsers(ctx, cluster, claims); err != nil || len(claims) == 0 {
			return request, err
		}
	}
	return addLeftovers(ctx, cluster, request, claims)
}

func unprotected(request change.Request) change.Request {
	request.Policy.ProtectData = false
	return request
}

// Unread lists the objects that the cluster could not be asked about.
func Unread(objects Objects) []object.Key {
	keys := slices.SortedFunc(maps.Keys(objects), object.Compare)
	return slices.DeleteFunc(keys, func(key object.Key) bool { return objects[key].Unread == nil })
}

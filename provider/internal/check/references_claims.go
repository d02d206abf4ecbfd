package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// classlessClaims warns of the new claims that name no class, and that neither a default class nor a static volume will serve.
func classlessClaims(p *Prepared) (r Report) {
	for _, w := range p.Server.Writes {
		if w.IsIdleHook() {
			continue
		}
		for _, claim := range newClaims(w) {
			class, isSet := classOf(claim.Object)
			isClassless := class == "" && object.Field[string](claim.Object, "spec", "volumeName") == ""
			if !isClassless || hasUnknownClass(p, w.Object) || mayBind(p, claim, !isSet) {
				continue
			}
			if !p.Model.Offline() && len(p.Timeline.View.UnknownObjects()) == 0 {
				r.add(unbound(w, isSet))
			} else if !isSet {
				r.notChecked("whether the cluster will have a default StorageClass")
			}
		}
	}
	return r
}

// newClaims returns the claim that a write makes, or those of a new pod's ephemeral volumes.
func newClaims(w *apiserver.Write) (claims []*unstructured.Unstructured) {
	switch {
	case w.Creates(object.VolumeClaim):
		claim, _ := w.Stored()
		claims = append(claims, claim.Unstructured)
	case w.Creates(object.Pod):
		for _, volume := range object.Items(object.PodSpec(w.Kind(), w.Object.Object), "volumes") {
			if template := object.Field[map[string]any](volume, "ephemeral", "volumeClaimTemplate"); template != nil {
				claims = append(claims, &unstructured.Unstructured{Object: template})
			}
		}
	}
	return claims
}

// classOf reads the class of a claim or a volume. A claim that sets an empty one doesn't get the default.
func classOf(content map[string]any) (class string, isSet bool) {
	if class, isSet = object.Field[any](content, "metadata", "annotations", corev1.BetaStorageClassAnnotation).(string); isSet {
		return class, true
	}
	class, isSet = object.Field[any](content, "spec", "storageClassName").(string)
	return class, isSet
}

func hasUnknownClass(p *Prepared, o object.Object) bool {
	paths := []string{
		"spec.storageClassName",
		"spec.volumeClaimTemplates.spec.storageClassName",
		object.PodSpecPath(o) + ".volumes.ephemeral.volumeClaimTemplate.spec.storageClassName",
	}
	return slices.ContainsFunc(paths, func(path string) bool { return p.Draft.Unknown.HasLike(o.Key(), path) })
}

// mayBind looks at the end of the update, since a claim that waits gets a default class that comes later. It errs towards yes.
func mayBind(p *Prepared, claim *unstructured.Unstructured, takesDefault bool) bool {
	cluster := p.Timeline.Before(p.Timeline.End)
	if takesDefault {
		classes, err := cluster.List(object.StorageClass, "")
		if err != nil || slices.ContainsFunc(classes, isDefaultClass) {
			return true
		}
		if podMayCreate(p, reference{object.Key{GroupKind: object.StorageClass}, p.Timeline.End}) {
			return true
		}
	}
	return hasVolume(cluster, func(volume *unstructured.Unstructured) bool {
		class, _ := classOf(volume.Object)
		holder := object.Field[map[string]any](volume.Object, "spec", "claimRef")
		isReserved := holder["name"] == claim.GetName() && holder["namespace"] == claim.GetNamespace()
		return isReserved || holder == nil && class == ""
	})
}

func isDefaultClass(class *unstructured.Unstructured) bool {
	annotations := class.GetAnnotations()
	return annotations["storageclass.kubernetes.io/is-default-class"] == "true" || annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

// hasVolume errs towards yes where the volumes can't be listed.
func hasVolume(cluster timeline.Cluster, suits func(*unstructured.Unstructured) bool) bool {
	volumes, err := cluster.List(object.Volume, "")
	return err != nil || slices.ContainsFunc(volumes, suits)
}

func unbound(w *apiserver.Write, refusesDefault bool) validate.Fault {
	subject := "it"
	if w.Kind() != object.VolumeClaim {
		subject = "its volume claim"
	}
	f := validate.Faultf(w.Object, "%s names no class, and the cluster has no default StorageClass and no free volume without a class: "+
		"set storageClassName, or make a class the default", subject)
	if refusesDefault {
		f.Detail = subject + " has an empty storageClassName, and the cluster has no free volume without a class: name a class, or leave the field out"
	}
	f.Warning = true
	return f
}

package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/nodefit"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

var schedulingCheck = Check{
	Name:      "scheduling",
	Doc:       "Some node fits each new pod's `nodeSelector`, node affinity, tolerations and requests.",
	Needs:     []Need{NeedsRender, NeedsPreview, NeedsCluster},
	OnlyWarns: true,
	Missed:    unscheduled,
	Run:       checkScheduling,
}

// unscheduled names what goes unchecked without nodes. That is worth a line only for pods that ask for certain nodes.
func unscheduled(r Release) string {
	for _, o := range r.Draft.Record.All() {
		asksForNodes := o.Kind() != object.DaemonSet && nodefit.IsChoosy(object.PodSpec(o.Kind(), o.Object))
		if asksForNodes && r.Digests[o.Key().ID()] != object.Digest(o.Object) {
			return "whether a node fits the pods"
		}
	}
	return ""
}

func checkScheduling(ctx context.Context, p *Prepared) (r Report, _ error) {
	// An update may have added nodes since another release looked.
	var since time.Time
	if !p.Preview {
		since = time.Now()
	}
	for _, w := range p.Server.Writes {
		pod := podToSchedule(p, w)
		if pod == nil {
			continue
		}
		misfit, lack := findMisfit(ctx, p.Model.Cluster, pod, since)
		if lack != "" {
			if missed := unscheduled(p.Release); missed != "" {
				r.notChecked("%s, since %s", missed, lack)
			}
			break
		}
		// A DaemonSet that selects no node is at rest, as one for Windows is on most clusters.
		isFault := misfit != nil && (misfit.IsSize || w.Kind() != object.DaemonSet)
		if isFault && !hasPodFields(p.Draft.Unknown, w.Object, misfit.Fields) {
			r.add(unschedulable(p, w, misfit))
		}
	}
	return r, nil
}

// podToSchedule returns the pod that a write makes, as the scheduler will see it. It is nil if there is none, or no telling.
func podToSchedule(p *Prepared, w *apiserver.Write) *corev1.Pod {
	if !w.Creates(object.Pod) || object.Field[bool](w.Object.Object, "spec", "suspend") {
		return nil
	}
	stored, _ := w.Stored()
	pod := &corev1.Pod{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, pod) != nil {
		return nil
	}
	cluster := p.Timeline.Before(p.Timeline.End)
	var class nodev1.RuntimeClass
	if name := pod.Spec.RuntimeClassName; name != nil {
		found, _ := cluster.Get(object.Key{GroupKind: object.RuntimeClass, Name: *name})
		if found == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &class) != nil {
			return nil
		}
	}
	var annotations map[string]string
	if namespace, _ := cluster.Get(object.Key{GroupKind: object.Namespace, Name: pod.Namespace}); namespace != nil {
		annotations = namespace.GetAnnotations()
	}
	return nodefit.Admitted(pod, class, annotations)
}

// findMisfit looks at all the nodes only for a pod that fits none of the first few. lack says why there is no answer.
func findMisfit(ctx context.Context, cluster *kube.Client, pod *corev1.Pod, since time.Time) (_ *nodefit.Misfit, lack string) {
	if some, _ := cluster.SomeNodes(ctx); len(some.Items) > 0 && nodefit.Find(pod, some.Items) == nil {
		return nil, ""
	}
	switch all, err := cluster.AllNodes(ctx, since); {
	case err != nil:
		return nil, "the nodes could not be listed"
	case len(all.Items) == 0:
		// Something is bound to add them, and nothing says of which sort.
		return nil, "the cluster has no nodes yet"
	default:
		return nodefit.Find(pod, all.Items), ""
	}
}

// hasPodFields reports whether any of some fields of an object's pods is among those of a draft.
func hasPodFields(among diff.Fields, o object.Object, fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return among.HasLike(o.Key(), object.PodSpecPath(o)+"."+field) })
}

func unschedulable(p *Prepared, w *apiserver.Write, misfit *nodefit.Misfit) validate.Fault {
	parts := []string{fmt.Sprintf("no node suits its %s", misfit.Demand)}
	if !hasPodFields(p.Draft.Masked, w.Object, misfit.Fields) {
		parts = append(parts, misfit.Detail)
	}
	cure := "such a node is added"
	if _, isCertain := w.Stored(); !isCertain {
		cure += ", or a mutating webhook changes them"
	}
	f := validate.Faultf(w.Object, "%s. Correct that, or its pods stay Pending unless %s", strings.Join(parts, ": "), cure)
	f.Warning = true
	return f
}

package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// holders returns the hooks whose pods would hold up the deletion of a volume claim.
func (x *index) holders(deletes []Step) []object.Object {
	claims := object.Keys(object.OfKind(Objects(With(deletes, Delete)), object.VolumeClaim))
	if len(claims) == 0 {
		return nil
	}
	var holders []object.Object
	for _, hook := range x.allHooks() {
		if hook.Runs() && object.NeedsAny(hook.Object, claims) {
			holders = append(holders, hook.Object)
		}
	}
	return holders
}

// freeClaims deals with the other finished pods that would hold up a deletion for ever.
// The past runs of the release's own CronJobs go with the claim. For anyone else's pod, the claim is left to wait alone.
func (p *planner) freeClaims(deletes []Step) []Step {
	going := object.Index(Objects(With(deletes, Delete)))
	var runs []Step
	for _, user := range p.ClaimUsers {
		cronJob, scheduled := cronJobOf(user)
		_, goes := going[user.Key()]
		_, goesWithOwner := going[cronJob]
		held := slices.DeleteFunc(object.PodNeeds(user), func(key object.Key) bool {
			return key.GroupKind != object.VolumeClaim || going[key].Unstructured == nil
		})
		switch {
		case goes, goesWithOwner, len(held) == 0:
		case scheduled && p.wanted[cronJob].Unstructured != nil:
			runs = append(runs, p.stepOn(user, Live{Object: user.Unstructured}, removeFinishedRun))
		default:
			for i := range deletes {
				if slices.Contains(held, deletes[i].Key()) {
					deletes[i].HeldBy = append(deletes[i].HeldBy, user.Key())
				}
			}
		}
	}
	return append(deletes, runs...)
}

func cronJobOf(job object.Object) (object.Key, bool) {
	owner := metav1.GetControllerOfNoCopy(job)
	if owner == nil || job.Kind() != object.Job || owner.Kind != object.CronJob.Kind {
		return object.Key{}, false
	}
	return object.Key{GroupKind: object.CronJob, Namespace: job.GetNamespace(), Name: owner.Name}, true
}

func removeFinishedRun(step Step) Step {
	if !step.Live.exists() || step.Live.Object.GetUID() != step.GetUID() {
		return step
	}
	return step.with(Delete, "it has finished, and its pod holds on to a volume claim that goes")
}

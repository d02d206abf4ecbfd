package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var errOffline = errors.New("the cluster was not read")

// IsData reports a live object that can't be made again, whatever it owns or holds.
func IsData(c Content) bool {
	if c.Object.GetDeletionTimestamp() != nil {
		return false
	}
	// A finalizer is how a controller gets to delete what it keeps outside the cluster.
	return isStorage(c.GroupKind) && !isEphemeral(c) || isCustom(c.GroupKind) && len(c.Object.GetFinalizers()) > 0
}

// isEphemeral reports the claim of a pod's ephemeral volume, which Kubernetes names after the pod, and deletes with it at each rollout.
func isEphemeral(c Content) bool {
	owner := metav1.GetControllerOfNoCopy(c.Object)
	return c.GroupKind == object.VolumeClaim && owner != nil && owner.Kind == object.Pod.Kind && strings.HasPrefix(c.Name, owner.Name+"-")
}

// deleting notes the data that is lost if the step deletes its live object: that itself, and all that goes with it.
func (p *planner) deleting(step Step) Step {
	live := step.Live
	if !live.present() {
		return step
	}
	unknown := cmp.Or(live.Unread, live.UnknownContents, live.UnknownDependents)
	if p.Offline {
		unknown = errOffline
	}
	var data []object.Key
	for _, content := range slices.Concat(live.Dependents, live.Contents) {
		if IsData(content) {
			data = append(data, content.Key)
		}
	}
	// Narrow rights must not stand in the way of an ordinary prune. Any other failure to look does.
	mayHideData := IsContainer(step.Kind()) || isCustom(step.Kind()) || !apierrors.IsForbidden(unknown)
	// A preview that knows less than its update will must not refuse for that.
	knowsAsMuchAsTheUpdate := !p.Offline && !p.ReadOnly
	switch {
	case IsData(Content{Key: step.Key(), Object: live.Object}), len(step.Contents) > 0, p.unlocksClaims(step):
		data = append(data, step.Key())
	case unknown == nil:
	case deletesClaims(step.Declared.Object, "whenDeleted") && len(p.claimsOf(step.Declared)) > 0:
		data = append(data, p.claimsOf(step.Declared)...)
	case mayHideData && knowsAsMuchAsTheUpdate:
		data = append(data, step.Key())
		step.UnknownData = unknown
	default:
		step.UnknownData = unknown
	}
	slices.SortFunc(data, object.Compare)
	step.Data = slices.Compact(data)
	return step
}

// unlocksClaims reports a Secret with generated values in a release that has volume claims, whose data may need them.
func (p *planner) unlocksClaims(step Step) bool {
	if step.Kind() != object.Secret || step.Action != Delete {
		return false
	}
	isCertificate := object.Field[string](step.Declared.Object, "type") == string(corev1.SecretTypeTLS)
	generated := false
	hasClaims := p.OwnsClaims
	for _, revision := range p.InEffect {
		all := slices.Concat(revision.Objects, object.HookObjects(revision.Hooks))
		// Where the revision doesn't say, a Secret is taken to have them.
		presumed := revision.GeneratedSecrets == nil && !isCertificate && slices.Contains(object.Keys(all), step.Key())
		generated = generated || revision.GeneratedSecrets[step.Key()] || presumed
		hasClaims = hasClaims || revision.HasClaims || slices.ContainsFunc(revision.Objects, HasClaims)
	}
	return generated && hasClaims
}

// HasClaims reports a volume claim, and a workload that makes or mounts one.
func HasClaims(o object.Object) bool {
	isClaim := func(key object.Key) bool { return key.GroupKind == object.VolumeClaim }
	return isClaim(o.Key()) || len(claimTemplates(o.Object)) > 0 || slices.ContainsFunc(object.PodNeeds(o), isClaim)
}

// MayHoldData reports an object that is likely to be data, or to become it, as far as its manifest can tell.
// Hooks and undoings leave such an object in place where they can.
func MayHoldData(o object.Object) bool {
	return isStorage(o.Kind()) || IsContainer(o.Kind()) || isCustom(o.Kind()) || deletesClaims(o.Object, "whenDeleted")
}

// DataStub is a stub for which MayHoldData is true.
func DataStub(key object.Key) object.Object {
	stub := key.Stub()
	if key.GroupKind == object.StatefulSet {
		stub.Object["spec"] = map[string]any{"persistentVolumeClaimRetentionPolicy": map[string]any{"whenDeleted": "Delete"}}
	}
	return stub
}

// IsContainer reports a kind whose deletion deletes other objects.
func IsContainer(kind schema.GroupKind) bool { return kind == object.CRD || kind == object.Namespace }

func isStorage(kind schema.GroupKind) bool {
	return kind == object.VolumeClaim || kind == object.Volume
}

func isCustom(kind schema.GroupKind) bool { return !object.BuiltIn(kind.Group) }

// LosesData reports a step that deletes something which can't be made again.
func (s Step) LosesData() bool { return len(s.Data) > 0 }

// Losses returns the steps that lose data.
func (c Change) Losses() []Step { return Where(c.Steps(), Step.LosesData) }

// WithUnknownData returns the steps that may lose data, for all that could be found out.
func (c Change) WithUnknownData() []Step {
	return Where(c.Steps(), func(step Step) bool { return step.UnknownData != nil && !step.LosesData() && !IsHook(step.Live.Object) })
}

// Loss words what the step deletes.
func (s Step) Loss() string {
	along := slices.DeleteFunc(slices.Concat(s.Data, s.Contents), func(key object.Key) bool { return key == s.Key() })
	slices.SortFunc(along, object.Compare)
	along = slices.Compact(along)
	switch {
	case s.Action == Create || s.Action == Update || s.Orphans:
		return fmt.Sprintf("%s of %s", log.Some(along, 5), s.Key())
	case len(along) > 0:
		return fmt.Sprintf("%s with %s", s.Key(), log.Some(along, 5))
	case s.UnknownData != nil:
		return fmt.Sprintf("%s, whose contents can't be read (%v)", s.Key(), s.UnknownData)
	case s.Kind() == object.Secret:
		return s.Key().String() + ", whose generated values the release's volumes may need"
	}
	return s.Key().String()
}

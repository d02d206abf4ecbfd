package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// riskFinder finds what needs a second look.
type riskFinder struct {
	Change plan.Change
	Masks  Masks
}

func (r riskFinder) risks(entries []*entry) []Risk {
	risks := r.dataRisks()
	var restarted, unknown []*entry
	alike := map[RiskKind]*grouping[*entry]{Privilege: {}, Exposure: {}}
	for _, e := range entries {
		key := e.step.Key()
		switch {
		case e.hook != nil:
			if e.runs() {
				risks = append(risks, r.risk(Hook, r.hookMessage(e), e))
			}
		case e.step.Action == plan.Recreate:
			risks = append(risks, r.risk(Recreated, recreation(e.step), e))
		case e.step.Action == plan.Delete && key.GroupKind == networkPolicy && r.Change.Request.Operation != plan.Uninstall:
			alike[Exposure].add("is removed", e)
		}
		if e.after != nil {
			alike[Privilege].add(privileges(key, e.before, e.after), e)
			alike[Exposure].add(exposure(e), e)
		}
		if restarts(e) {
			restarted = append(restarted, e)
		} else if e.Action == string(plan.Update) && !e.compared && isWorkload(key) {
			unknown = append(unknown, e)
		}
	}
	for _, kind := range []RiskKind{Privilege, Exposure} {
		for _, text := range alike[kind].texts {
			members := alike[kind].members[text]
			risks = append(risks, r.risk(kind, namesOf(members)+" "+text, members...))
		}
	}
	if len(restarted) > 0 {
		risks = append(risks, r.risk(Restart, namesOf(restarted), restarted...))
	}
	if len(unknown) > 0 {
		risks = append(risks, r.risk(Restart, "perhaps "+namesOf(unknown), unknown...))
	}
	return slices.Concat(risks, r.grants(entries), r.images(entries))
}

func (r riskFinder) risk(kind RiskKind, message string, about ...*entry) Risk {
	risk := Risk{Kind: kind, Message: r.Masks.text(message)}
	for _, e := range about {
		risk.Objects = append(risk.Objects, e.Object)
	}
	return risk
}

// DataRisks returns those of the Change to data.
func (r Review) DataRisks() []Risk { return riskFinder{r.Change, r.Masks}.dataRisks() }

func (r riskFinder) dataRisks() (risks []Risk) {
	for _, step := range r.Change.Steps() {
		var message string
		switch {
		case step.LosesData():
			message = step.Loss()
		case len(plan.DroppedClaims(step)) > 0:
			message = step.Key().String() + " no longer mounts the claims " + strings.Join(plan.DroppedClaims(step), ", ")
		default:
			continue
		}
		risks = append(risks, r.risk(DataLoss, message, newEntry(r.Masks, step)))
	}
	return risks
}

func namesOf(entries []*entry) string {
	refs := make([]Ref, len(entries))
	for i, e := range entries {
		refs[i] = e.Object
	}
	return names(refs)
}

func recreation(step plan.Step) string {
	message := step.Key().String() + ", since " + step.Reason
	switch {
	case plan.AddsClaims(step):
		message += "; its claims stay, and its pods are replaced in turn to mount the new ones"
	case step.Orphans:
		message += "; its pods and claims stay"
	}
	if count := len(step.Growth.Steps); count > 0 {
		message += "; " + plural(count, "claim") + " will grow, which no rollback takes back"
	}
	return message
}

func isWorkload(key object.Key) bool {
	return key.GroupKind == object.Deployment || key.GroupKind == object.StatefulSet || key.GroupKind == object.DaemonSet
}

// restarts reports a workload whose controller will replace its pods.
func restarts(e *entry) bool {
	if !isWorkload(e.step.Key()) || e.hook != nil {
		return false
	}
	if e.step.Action == plan.Recreate && (!e.step.Orphans || plan.AddsClaims(e.step)) {
		return true
	}
	spec := object.Field[map[string]any](e.after, "spec")
	idle := is(spec, "replicas", 0) || is(spec, "paused", true) || is(object.Field[map[string]any](spec, "updateStrategy"), "type", "OnDelete")
	return !idle && slices.ContainsFunc(e.Edits, func(edit Edit) bool { return strings.HasPrefix(edit.Path, "spec.template.") })
}

func (r riskFinder) hookMessage(e *entry) string {
	message := e.Hook + " " + e.step.Key().String()
	isOwn := func(edit Edit) bool { return !strings.Contains(edit.Path, "metadata.labels.") }
	switch {
	case e.isNew:
		var commands []string
		for _, container := range containersOf(object.PodSpec(e.step.Kind(), e.after)) {
			if command := slices.Concat(object.Field[[]any](container, "command"), object.Field[[]any](container, "args")); len(command) > 0 {
				commands = append(commands, flow(r.Masks.values(command)))
			}
		}
		return strings.TrimSuffix(message+" is new: "+shorten(strings.Join(commands, ", "), lineWidth), ": ")
	case slices.ContainsFunc(e.Edits, isOwn):
		return message + " has changed"
	case e.mayDiffer:
		return message + " may have changed"
	}
	return message
}

// images finds those that replace others, and those of new containers. A custom resource's count if a field is called so.
func (r riskFinder) images(entries []*entry) (risks []Risk) {
	var changed grouping[*entry]
	for _, e := range entries {
		if kind := e.step.Kind(); object.BuiltIn(kind.Group) && object.PodSpec(kind, e.after) == nil {
			continue
		}
		told := map[string]bool{}
		verb := "adds "
		if e.mayDiffer || e.Action == string(plan.Update) && !e.compared {
			verb = "uses "
		}
		for i, edit := range e.Edits {
			if isImage(edit.Path, edit.New) && edit.Old != nil {
				e.Edits[i].amongRisks = !edit.PutBack
				told[fmt.Sprint(edit.New)] = true
				changed.add(imageChange(fmt.Sprint(edit.Old), fmt.Sprint(edit.New)), e)
			}
		}
		before := imagesIn(e.before)
		after := imagesIn(e.after)
		for _, key := range slices.Sorted(maps.Keys(after)) {
			if shown := fmt.Sprint(r.Masks.value(after[key])); before[key] == nil && !told[shown] {
				changed.add(verb+shown, e)
			}
		}
	}
	for _, text := range changed.texts {
		members := slices.Compact(changed.members[text])
		risks = append(risks, r.risk(Image, text+" in "+namesOf(members), members...))
	}
	return risks
}

func isImage(path string, value any) bool {
	_, isText := diff.Shown(value).(string)
	return isText && strings.HasSuffix(path, ".image") && strings.HasPrefix(path, "spec.") && !strings.Contains(path, ".metadata.")
}

func imagesIn(content map[string]any) map[string]any {
	images := map[string]any{}
	for path, value := range diff.Scalars(content) {
		if isImage(path, value) {
			images[fmt.Sprint(diff.Plain(value))] = value
		}
	}
	return images
}

// imageChange names the repository once if it stays.
func imageChange(before, after string) string {
	repository := func(image string) string {
		start := strings.LastIndex(image, "/") + 1
		if end := strings.IndexAny(image[start:], ":@"); end >= 0 {
			return image[:start+end+1]
		}
		return ""
	}
	if same := repository(before); same == repository(after) {
		after = strings.TrimPrefix(after, same)
	}
	return before + " => " + after
}

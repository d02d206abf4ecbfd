package review

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// hooks describes those of the Change's events, and those of a later destroy, which no preview shows.
func (r Review) hooks() (entries []*entry) {
	c := r.Change
	earlier := r.earlierHooks()
	byIndex := map[int]*entry{}
	for _, run := range []plan.HookRun{c.Pre, c.Post, c.Tests} {
		for _, step := range run.Steps {
			if e := byIndex[step.Hook.Index]; e != nil && e.Note == r.Masks.text(hookNote(step)) {
				e.Hook += "," + run.Event
				continue
			}
			e := r.hook(step.Hook, step.Start, earlier)
			e.Hook = run.Event
			e.due = true
			e.Note = r.Masks.text(hookNote(step))
			if e.Note != "" {
				e.Edits = nil
				e.sides = sides{}
			}
			byIndex[step.Hook.Index] = e
			entries = append(entries, e)
		}
	}
	if c.Request.Operation != plan.Upgrade {
		return entries
	}
	for _, hook := range c.Request.Target.Hooks {
		events := slices.DeleteFunc(slices.Clone(hook.Events), func(event string) bool { return !c.Request.Policy.Runs(event, plan.Uninstall) })
		if byIndex[hook.Index] != nil || len(events) == 0 {
			continue
		}
		if e := r.hook(hook, plan.Step{Object: hook.Object, Declared: hook.Object}, earlier); e.isNew || len(e.Edits) > 0 {
			e.Hook = strings.Join(events, ",")
			entries = append(entries, e)
		}
	}
	return entries
}

func hookNote(step plan.HookStep) string {
	switch {
	case step.Skipped != "":
		return "(doesn't run, since " + step.Skipped + ")"
	case step.Finished:
		return "(has run)"
	case step.Start.Action == plan.Keep:
		return "(is left as it is: " + step.Start.Reason + ")"
	}
	return ""
}

// hook compares a hook with its earlier form. Its live object is about to be replaced, and is often gone.
func (r Review) hook(hook object.Hook, start plan.Step, earlier map[object.Key]object.Object) *entry {
	e := newEntry(r.Masks, start)
	e.hook = &hook
	e.step = plan.Step{Action: plan.Create, Object: hook.Object, Declared: hook.Object, Reason: start.Reason}
	before, known := earlier[hook.Key()]
	digest, remembered := r.Digests[hook.Key().ID()]
	switch {
	case known:
		e.step.Action = plan.Recreate
		r.compare(e, []object.Object{before})
	case remembered:
		e.mayDiffer = digest != object.Digest(hook.Object.Object)
	default:
		e.isNew = r.Change.Request.Operation == plan.Upgrade && !hook.IsTest()
		r.compare(e, nil)
	}
	return e
}

// earlierHooks returns each hook as the last good revision had it, or else a failed one.
func (r Review) earlierHooks() map[object.Key]object.Object {
	request := r.Change.Request
	if request.Operation == plan.Install {
		return nil
	}
	hooks := map[object.Key]object.Object{}
	for key, old := range r.Deployed {
		hooks[key] = old.Object
	}
	for _, revision := range slices.Backward(request.InEffect) {
		if !revision.NamesOnly && revision.Number != request.Target.Number {
			for _, hook := range revision.Hooks {
				hooks[hook.Key()] = hook.Object
			}
		}
	}
	return hooks
}

// hookRisks names the hooks that run. One is routine unless an upgrade brings it, or gives it another command.
func (r riskFinder) hookRisks(entries []*entry) (risks []Risk) {
	changesCommand := func(edit Edit) bool { return commandPath.MatchString(edit.Path) }
	for _, e := range entries {
		if e.hook != nil && e.runs() {
			risk := r.risk(Hook, r.hookMessage(e), e)
			risk.Routine = !e.isNew && !slices.ContainsFunc(e.Edits, changesCommand)
			risks = append(risks, risk)
		}
	}
	return risks
}

var commandPath = regexp.MustCompile(`[cC]ontainers\[[^]]*]\.(command|args)\b`)

func (r riskFinder) hookMessage(e *entry) string {
	message := e.Hook + " " + e.step.Key().String()
	isOwn := func(edit Edit) bool { return !strings.Contains(edit.Path, "metadata.labels.") }
	switch {
	case e.isNew:
		var commands []string
		for _, container := range object.Containers(object.PodSpec(e.step.Kind(), e.after)) {
			if command := slices.Concat(object.Field[[]any](container, "command"), object.Field[[]any](container, "args")); len(command) > 0 {
				commands = append(commands, flow(r.Masks.values(command)))
			}
		}
		return strings.TrimSuffix(message+" is new: "+log.Clipped(strings.Join(commands, ", "), lineWidth), ": ")
	case slices.ContainsFunc(e.Edits, isOwn):
		return message + " has changed"
	case e.mayDiffer:
		return message + " may have changed"
	}
	return message
}

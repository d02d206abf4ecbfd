package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// block is some edits, and the steps that all have them.
type block struct {
	steps []int
	lines []string
}

// diffLines lists the steps: first those with nothing more to say, then each object's own edits, then those that several have.
func diffLines(steps []Step) []string {
	own, shared := blocksOf(steps)
	var bare, passive []Step
	var edited []string
	for i, step := range steps {
		switch isPlain := step.Note == "" || step.Note == folderNote; {
		case len(own[i]) > 0:
			edited = append(edited, blockLines(heading(step, step.Object.String()), own[i])...)
		case step.Hook != "" && !step.isNew && isPlain:
			passive = append(passive, step)
		case step.Hook == "" && step.Action == noAction && !step.spares:
		case step.Action == string(plan.Update) && isPlain && len(step.Edits) > 0:
			// A risk or a shared block names it.
		default:
			bare = append(bare, step)
		}
	}
	lines := slices.Concat(bareLines(bare), edited)
	for _, b := range shared {
		lines = append(lines, blockLines("~ "+membersOf(b, steps)+":", b.lines)...)
	}
	lines = append(lines, passiveLines(passive)...)
	for i, line := range lines {
		lines[i] = textfile.OneLine(line)
	}
	return lines
}

// bareLines gives each step a line, but for the many of one kind of which the same is said.
func bareLines(steps []Step) (lines []string) {
	const many = 3
	var alike grouping[Step]
	for _, step := range steps {
		alike.add(heading(step, step.Object.Kind+" "+step.Object.Namespace), step)
	}
	for _, text := range alike.texts {
		members := alike.members[text]
		var list []string
		for _, step := range members {
			list = append(list, step.Object.Name)
			if len(members) < many {
				lines = append(lines, heading(step, step.Object.String()))
			}
		}
		for _, line := range packed("", list) {
			if ref := members[0].Object; len(members) >= many {
				ref.Name = line
				lines = append(lines, heading(members[0], ref.String()))
			}
		}
	}
	return lines
}

// blocksOf returns the lines that each step has alone, and the blocks that steps share.
func blocksOf(steps []Step) (own [][]string, shared []block) {
	var holders grouping[int]
	for i, step := range steps {
		for _, lines := range wordings(step.Edits) {
			for j, line := range lines {
				lines[j] = textfile.OneLine(line)
			}
			holders.add(strings.Join(lines, "\n"), i)
		}
	}
	own = make([][]string, len(steps))
	at := map[string]int{}
	for _, text := range holders.texts {
		members := slices.Compact(holders.members[text])
		lines := strings.Split(text+echoNote(text, members, steps), "\n")
		if len(members) == 1 {
			own[members[0]] = append(own[members[0]], lines...)
			continue
		}
		id := fmt.Sprint(members)
		if _, known := at[id]; !known {
			at[id] = len(shared)
			shared = append(shared, block{steps: members})
		}
		shared[at[id]].lines = append(shared[at[id]].lines, lines...)
	}
	// What the most objects have in common is the least likely to matter.
	slices.SortStableFunc(shared, func(a, b block) int { return len(a.steps) - len(b.steps) })
	return own, shared
}

func echoNote(text string, members []int, steps []Step) string {
	count := 0
	for _, i := range members {
		if echoes(steps[i].Edits, text) {
			count++
		}
	}
	switch {
	case count == 0:
		return ""
	case len(members) == 1:
		return " (and on its pods)"
	}
	return fmt.Sprintf(" (and on the pods of %d)", count)
}

func heading(step Step, name string) string {
	sign := map[plan.Action]string{
		plan.Create: "+", plan.Update: "~", plan.Recreate: "+-", plan.Delete: "-", plan.Refuse: "x",
	}[plan.Action(step.Action)]
	note := step.Note
	if step.Hook != "" {
		sign = "~"
		note = strings.TrimSpace("(" + step.Hook + " hook) " + note)
		if step.isNew {
			sign = "+"
		} else if step.Note != "" {
			sign = "="
		}
	}
	return strings.TrimSpace(cmp.Or(sign, "=") + " " + name + " " + note)
}

// blockLines puts a single line beside its heading, unless that would put it out of sight.
func blockLines(heading string, lines []string) []string {
	if len(lines) == 1 && len(heading) <= lineWidth {
		return []string{strings.TrimSuffix(heading, ":") + ": " + lines[0]}
	}
	return append([]string{heading}, indented(log.Capped(lines, linesPerObject))...)
}

// membersOf names the objects of a block, or else those of the release that are not in it, if that is shorter.
func membersOf(b block, steps []Step) string {
	var members, others []Ref
	for i, step := range steps {
		comesOrGoes := step.isNew || step.Hook == "" && (step.Action == string(plan.Create) || step.Action == string(plan.Delete))
		if slices.Contains(b.steps, i) {
			members = append(members, step.Object)
		} else if !comesOrGoes {
			others = append(others, step.Object)
		}
	}
	named := namesBeside(members, others)
	excepted := namesBeside(others, members)
	switch {
	case len(members) <= few || len(excepted) >= len(named):
		return named
	case len(others) == 0:
		return fmt.Sprintf("all %d objects", len(members))
	}
	return fmt.Sprintf("%d objects, all but %s", len(members), excepted)
}

// few is the most objects that are always named one by one.
const few = 3

// namesBeside is names, with "each Service" for a kind that has more than a few objects, and none among others.
func namesBeside(refs, others []Ref) string {
	var byKind grouping[Ref]
	for _, ref := range refs {
		byKind.add(ref.Kind, ref)
	}
	var parts []string
	for _, kind := range byKind.texts {
		if len(byKind.members[kind]) > few && !slices.ContainsFunc(others, func(other Ref) bool { return other.Kind == kind }) {
			parts = append(parts, "each "+kind)
		} else {
			parts = append(parts, names(byKind.members[kind]))
		}
	}
	return strings.Join(parts, "; ")
}

// passiveLines names the hooks that are only created, by their events. The others are among the risks.
func passiveLines(hooks []Step) (lines []string) {
	var byEvent grouping[Ref]
	for _, hook := range hooks {
		if kind := hook.Object.key().GroupKind; hook.Action != noAction && kind != object.Job && kind != object.Pod {
			byEvent.add(hook.Hook, hook.Object)
		}
	}
	for _, event := range byEvent.texts {
		lines = append(lines, event+" hook: "+names(byEvent.members[event]))
	}
	return lines
}

// grouping collects the things of which the same is said, in the order that they come.
type grouping[T any] struct {
	texts   []string
	members map[string][]T
}

func (g *grouping[T]) add(text string, member T) {
	if text == "" {
		return
	}
	if g.members == nil {
		g.members = map[string][]T{}
	}
	if g.members[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.members[text] = append(g.members[text], member)
}

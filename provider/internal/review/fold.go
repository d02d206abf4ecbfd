package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// wordings gives the lines of each of an object's edits. Edits that say much the same are folded into one.
func wordings(edits []Edit) (all [][]string) {
	var ofSchema, rest []Edit
	for _, e := range edits {
		switch {
		case e.amongRisks || isEcho(e, edits):
		case e.ofSchema:
			ofSchema = append(ofSchema, e)
		default:
			rest = append(rest, e)
		}
	}
	for _, e := range foldItems(foldAlike(rest)) {
		all = append(all, wording(e))
	}
	for _, line := range schemaLines(ofSchema) {
		all = append(all, []string{line})
	}
	return all
}

// isEcho reports a change to a label of a workload's pods that the workload itself has too.
func isEcho(e Edit, edits []Edit) bool {
	_, name, ofTemplate := strings.Cut(e.Path, "template.metadata.labels.")
	return ofTemplate && slices.ContainsFunc(edits, func(own Edit) bool { return own.Path == "metadata.labels."+name && sameChange(own, e) })
}

// echoes reports whether a label's change, by its wording, is on an object's pods too.
func echoes(edits []Edit, text string) bool {
	return strings.HasPrefix(text, "metadata.labels.") && slices.ContainsFunc(edits, func(e Edit) bool {
		_, name, _ := strings.Cut(e.Path, "template.metadata.labels.")
		return strings.HasPrefix(text, "metadata.labels."+name+":") && isEcho(e, edits)
	})
}

func sameChange(a, b Edit) bool { return changeOf(a) == changeOf(b) }

func changeOf(e Edit) string {
	return flow([]any{unnamed(e.Path, e.Old), unnamed(e.Path, e.New), e.Removed, e.Added, e.Reordered, e.PutBack})
}

// foldAlike makes one edit of those that differ only in which item of one list they are in, as in containers[a,b].image.
func foldAlike(edits []Edit) (folded []Edit) {
	type pattern struct{ before, after, change string }
	patterns := make([][]pattern, len(edits))
	count := map[pattern]int{}
	for i, e := range edits {
		change := changeOf(e)
		for at := range len(e.Path) {
			// An item that comes or goes is named by the last brackets.
			if end := at + strings.Index(e.Path[at:], "]"); e.Path[at] == '[' && end > at && end+1 < len(e.Path) {
				patterns[i] = append(patterns[i], pattern{e.Path[:at+1], e.Path[end:], change})
				count[patterns[i][len(patterns[i])-1]]++
			}
		}
	}
	places := map[pattern]int{}
	for i, e := range edits {
		if len(patterns[i]) == 0 {
			folded = append(folded, e)
			continue
		}
		p := slices.MaxFunc(patterns[i], func(a, b pattern) int { return cmp.Compare(count[a], count[b]) })
		if at, seen := places[p]; seen {
			folded[at].Path = strings.TrimSuffix(folded[at].Path, p.after) + "," + strings.TrimPrefix(e.Path, p.before)
		} else {
			places[p] = len(folded)
			folded = append(folded, e)
		}
	}
	return folded
}

// named is a list's item that is shown as its name and the rest.
type named struct {
	name string
	rest any
}

func (n named) String() string {
	if fields, _ := n.rest.(map[string]any); len(fields) == 1 && fields["value"] != nil {
		return word(n.name) + "=" + flow(fields["value"])
	}
	return word(n.name) + "=" + flow(n.rest)
}

// foldItems makes one edit of those that add or remove the small, named items of one list.
func foldItems(edits []Edit) (folded []Edit) {
	itemOf := func(e Edit) (list string, item named, ok bool) {
		fields, _ := orElse(e.Old, e.New).(map[string]any)
		item = named{name: fmt.Sprint(diff.Shown(fields["name"])), rest: unnamed(e.Path, fields)}
		list, ok = strings.CutSuffix(e.Path, tree.Named(item.name))
		return fmt.Sprint(e.PutBack, " ", list), item, ok && (e.Old == nil) != (e.New == nil) && len(item.String()) <= lineWidth
	}
	count := map[string]int{}
	places := map[string]int{}
	for _, e := range edits {
		if list, _, ok := itemOf(e); ok {
			count[list]++
		}
	}
	for _, e := range edits {
		list, item, ok := itemOf(e)
		if !ok || count[list] < 2 {
			folded = append(folded, e)
			continue
		}
		if _, seen := places[list]; !seen {
			places[list] = len(folded)
			folded = append(folded, Edit{Edit: diff.Edit{Path: strings.TrimSuffix(e.Path, tree.Named(item.name))}, PutBack: e.PutBack})
		}
		if into := &folded[places[list]]; e.Old != nil {
			into.Removed = append(into.Removed, item)
		} else {
			into.Added = append(into.Added, item)
		}
	}
	return folded
}

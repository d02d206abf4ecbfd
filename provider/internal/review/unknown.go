package review

import "strings"

// oldSidesNotChecked names each object that a Change may alter in ways that can't be shown, for NotChecked.
func oldSidesNotChecked(entries []*entry) (lines []string) {
	var whole, inPart []string
	for _, e := range entries {
		switch {
		case e.mayDiffer, e.hook == nil && e.lacksOldSide():
			whole = append(whole, e.Object.String())
		case e.assumed:
			inPart = append(inPart, e.Object.String())
		}
	}
	if len(whole) > 0 {
		lines = append(lines, "immutable fields and risks, where the old side is not known: "+strings.Join(whole, ", "))
	}
	if len(inPart) > 0 {
		lines = append(lines, "changes to fields that are generated or depend on the cluster, and restarts for them: "+strings.Join(inPart, ", "))
	}
	return lines
}

package main

import "fmt"

// A target bounds one of our figures: as a multiple of a peer's, or outright if it names no peer.
type target struct {
	measure
	limit float64
	peer  contestant
}

func verdicts(targets []target, results map[contestant]runs) [][]string {
	rows := [][]string{{"", "Peer", "helmchain", "Ratio", "Target", "Met"}}
	for _, t := range targets {
		rows = append(rows, t.verdict(results))
	}
	return rows
}

// verdict is the target's row of the table.
func (t target) verdict(results map[contestant]runs) []string {
	peer, ratio, limit := "", "", t.quantity.format(t.limit)
	judged, measured := results[helmchain].median(t.measure)
	if t.peer != (contestant{}) {
		limit = fmt.Sprintf("%g", t.limit)
		theirs, ran := results[t.peer].median(t.measure)
		if ran {
			peer = t.peer.title + " " + t.quantity.format(theirs)
		}
		if measured = measured && ran; measured {
			judged /= theirs
			ratio = fmt.Sprintf("%.2f", judged)
		}
	}
	met := "not run"
	if measured {
		met = yesOrNo(judged <= t.limit)
	}
	return []string{t.String(), peer, results[helmchain].cell(t.measure), ratio, limit, met}
}

package main

import "fmt"

// A target bounds one of our figures: as a multiple of the best of some peers, or outright if it names none.
// Without a limit, it only shows the figures.
type target struct {
	measure
	limit float64
	peers []contestant
}

// timeOf is the target for a step's time.
func timeOf(step string, limit float64, peers ...contestant) target {
	return target{measure{step, elapsed}, limit, peers}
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
	if len(t.peers) > 0 {
		limit = fmt.Sprintf("%g", t.limit)
		best, theirs, ran := t.bestPeer(results)
		if ran {
			peer = best.title + " " + t.quantity.format(theirs)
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
	if t.limit == 0 {
		limit, met = "", ""
	}
	return []string{t.String(), peer, results[helmchain].cell(t.measure), ratio, limit, met}
}

// bestPeer returns the peer with the lowest figure. If one of them has none, the best isn't known.
func (t target) bestPeer(results map[contestant]runs) (best contestant, lowest float64, known bool) {
	for i, peer := range t.peers {
		figure, ran := results[peer].median(t.measure)
		if !ran {
			return contestant{}, 0, false
		}
		if i == 0 || figure < lowest {
			best, lowest = peer, figure
		}
	}
	return best, lowest, true
}

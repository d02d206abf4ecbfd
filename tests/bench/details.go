package main

import "cmp"

// A column is the runs of one contestant, or of one size.
type column struct {
	title string
	runs  runs
}

// details has a row for everything that was measured.
func details(columns []column) [][]string {
	var measures []measure
	for _, step := range append([]string{generate}, allSteps...) {
		for _, q := range []quantity{elapsed, engineCPU, hostCPU, providerCPU, clusterCPU, memory, requests} {
			measures = append(measures, measure{step, q})
		}
	}
	rows := [][]string{{""}}
	for _, c := range columns {
		rows[0] = append(rows[0], c.title)
	}
	for _, m := range append(measures, stateSize) {
		row := []string{m.String()}
		for _, c := range columns {
			row = append(row, c.runs.cell(m)+c.runs.spread(m))
		}
		if cmp.Or(row[1:]...) != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

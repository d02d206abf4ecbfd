package main

import (
	"fmt"
	"strings"
)

// slack is how far growth may exceed that of the size and still count as linear.
const slack = 1.25

// growth has a row for each step that ran. The CPU times are those of the large case.
func growth(small, large column, factor int) [][]string {
	limit := slack * float64(factor)
	rows := [][]string{{
		"", small.title, large.title, string(engineCPU), string(hostCPU), string(providerCPU), fmt.Sprintf("Within %gx", limit),
	}}
	for _, step := range allSteps {
		took := measure{step, elapsed}
		if _, ran := large.runs.median(took); !ran {
			continue
		}
		rows = append(rows, []string{
			took.String(), small.runs.cell(took), large.runs.cell(took),
			large.runs.cell(measure{step, engineCPU}), large.runs.cell(measure{step, hostCPU}), large.runs.cell(measure{step, providerCPU}),
			linearity(small.runs, large.runs, limit, took, measure{step, providerCPU}, measure{step, requests}),
		})
	}
	for _, m := range []measure{peakMemory, stateSize} {
		if _, measured := large.runs.median(m); measured {
			rows = append(rows, []string{m.String(), small.runs.cell(m), large.runs.cell(m), "", "", "", linearity(small.runs, large.runs, limit, m)})
		}
	}
	return rows
}

// linearity says yes, or names the quantities that grew by more than limit times.
func linearity(small, large runs, limit float64, measures ...measure) string {
	var beyond []string
	for _, m := range measures {
		from, measured := small.median(m)
		if to, _ := large.median(m); measured && to > from*limit {
			beyond = append(beyond, string(m.quantity))
		}
	}
	if len(beyond) == 0 {
		return yesOrNo(true)
	}
	return yesOrNo(false) + ": " + strings.Join(beyond, ", ")
}

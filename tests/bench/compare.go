package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// compare runs each workload with each contestant.
func compare(ctx context.Context, o options) error {
	dir := os.Getenv("HELMCHAIN_CHARTS")
	if dir == "" {
		return errors.New("set HELMCHAIN_CHARTS to a folder of public charts, as docs/compatibility.md describes")
	}
	index, err := corpus.Read(dir)
	if err != nil {
		return err
	}
	runCount, busySteps := cmp.Or(o.runs, 3), 0
	for _, name := range orElse(o.workloads, []string{"monitoring", "platform"}) {
		w := workloadNamed(name)
		charts, err := index.Select(w.charts...)
		if err != nil {
			return err
		}
		entrants := slices.DeleteFunc(slices.Clone(contestants), func(c contestant) bool {
			return !slices.Contains(orElse(o.contestants, w.contestants), c.name)
		})
		results := map[contestant]runs{}
		// Contestants take turns, so that a slow spell of the machine doesn't fall on one of them.
		for n := range runCount {
			for _, c := range entrants {
				label := fmt.Sprintf("%s, %s, run %d", name, c.title, n+1)
				measured, err := trial{label: label, contestant: c, charts: charts, steps: orElse(o.steps, w.steps)}.run(ctx)
				if err != nil {
					return err
				}
				results[c] = append(results[c], measured)
				busySteps += runs{measured}.busySteps()
			}
		}
		printTable(name, comparison(entrants, results))
		if len(w.targets) > 0 {
			printTable(name+": targets", verdicts(w.targets, results))
		}
	}
	printConditions(runCount, busySteps)
	return nil
}

func comparison(entrants []contestant, results map[contestant]runs) [][]string {
	var measures []measure
	for _, step := range allSteps {
		measures = append(measures, measure{step, elapsed})
	}
	measures = append(measures, stateSize, peakMemory, measure{preview, cpu}, measure{up, cpu}, measure{up, requests})

	rows := [][]string{{""}}
	for _, c := range entrants {
		rows[0] = append(rows[0], c.title)
	}
	for _, m := range measures {
		row := []string{m.String()}
		for _, c := range entrants {
			row = append(row, results[c].cell(m))
		}
		if cmp.Or(row[1:]...) != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func verdicts(targets []target, results map[contestant]runs) [][]string {
	rows := [][]string{{"", "Target", "helmchain", "Met"}}
	for _, t := range targets {
		goal, result, met := t.judge(results)
		rows = append(rows, []string{t.String(), goal, result, met})
	}
	return rows
}

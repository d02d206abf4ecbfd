package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// compare runs each workload of public charts.
func compare(ctx context.Context, o options) error {
	dir := os.Getenv("HELMCHAIN_CHARTS")
	if dir == "" {
		return errors.New("set HELMCHAIN_CHARTS to a folder of public charts, as docs/compatibility.md describes")
	}
	index, err := corpus.Read(dir)
	if err != nil {
		return err
	}
	o.runs = cmp.Or(o.runs, 3)
	var all runs
	for _, name := range orElse(o.workloads, publicWorkloads) {
		w := workloadNamed(name)
		charts, err := index.Select(w.charts...)
		if err != nil {
			return err
		}
		made, err := contest(ctx, o, name, w, charts)
		if err != nil {
			return err
		}
		all = append(all, made...)
	}
	printConditions(fmt.Sprint(o.runs), all.busySteps())
	return nil
}

// contest runs one workload with each contestant, prints its table, and returns every run.
func contest(ctx context.Context, o options, name string, w workload, charts corpus.Charts) (all runs, err error) {
	entrants := w.entrants(o.contestants)
	results := map[contestant]runs{}
	// Contestants take turns, so that a slow spell of the machine doesn't fall on one of them.
	for n := range o.runs {
		for _, c := range entrants {
			measured, err := trial{
				label:      fmt.Sprintf("%s, %s, run %d", name, c.title, n+1),
				contestant: c, charts: charts, steps: orElse(o.steps, w.stepsOf(c)), roundTrip: w.roundTrip, others: w.others,
				patience: o.patience,
			}.run(ctx)
			if err != nil {
				return nil, err
			}
			results[c] = append(results[c], measured)
			all = append(all, measured)
		}
	}
	printTable(name, verdicts(w.targets, results))
	// What a flag asks for may be in no target.
	if o.details || len(o.contestants)+len(o.steps) > 0 {
		var columns []column
		for _, c := range entrants {
			columns = append(columns, column{c.title, results[c]})
		}
		printTable(name+": details", details(columns))
	}
	return all, nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

var (
	scaleWorkloads = []string{"chains", "objects", "watching"}
	// Generated charts have no commonLabels to change.
	scaleSteps = []string{preview, up, unchanged, refresh, destroy}
)

// watchingRuns is more than the others get, since its target is near the noise of one run.
const watchingRuns = 5

// A shape makes up charts of a given size in a folder.
type shape struct {
	unit  string
	small int
	// others deploy these charts too.
	others []contestant
	write  func(dir string, size int) (corpus.Charts, error)
}

// scale runs the workloads of generated charts.
func scale(ctx context.Context, o options) error {
	if err := o.checkForScale(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "helmchain-scale-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	shapes := map[string]shape{
		"chains": {"charts", o.charts, []contestant{uncheckpointed, peerRelease}, func(dir string, size int) (corpus.Charts, error) {
			return writeChains(dir, size, o.depth)
		}},
		// Helm refuses a CRD and its instances in one chart's templates.
		"objects": {"objects", o.objects, nil, writeLargeChart},
	}
	var all runs
	for _, name := range orElse(o.workloads, scaleWorkloads) {
		var made runs
		if s, ok := shapes[name]; ok {
			made, err = growEach(ctx, o, name, s, filepath.Join(dir, name))
		} else {
			made, err = watch(ctx, o, name, filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
		all = append(all, made...)
	}
	runCount := fmt.Sprintf("1, but %d for watching", watchingRuns)
	if o.runs > 0 {
		runCount = strconv.Itoa(o.runs)
	}
	printConditions(runCount, all.busySteps())
	return nil
}

func (o options) checkForScale() error {
	switch {
	case o.charts < 2 || o.factor < 2:
		return errors.New("-charts and -factor must be at least 2")
	case o.depth < 1 || o.resources < 1:
		return errors.New("-depth and -resources must be at least 1")
	case o.objects < 10 || o.objects%10 != 0:
		return errors.New("-objects must be a multiple of 10")
	}
	return errors.Join(oneOf("workload", o.workloads, scaleWorkloads), oneOf("step", o.steps, scaleSteps))
}

// growEach runs helmchain and the shape's other contestants, or those that a flag named, and returns every run.
func growEach(ctx context.Context, o options, name string, s shape, dir string) (all runs, err error) {
	entrants := append([]contestant{helmchain}, s.others...)
	if len(o.contestants) > 0 {
		entrants = contestantsNamed(o.contestants)
	}
	for _, c := range entrants {
		made, err := grow(ctx, o, c, name+", "+c.title, s, dir)
		if err != nil {
			return nil, err
		}
		all = append(all, made...)
	}
	return all, nil
}

// grow runs a contestant on a shape at two sizes, prints its table, and returns every run.
func grow(ctx context.Context, o options, c contestant, name string, s shape, dir string) (all runs, err error) {
	var columns []column
	for _, size := range []int{s.small, s.small * o.factor} {
		charts, err := s.write(filepath.Join(dir, strconv.Itoa(size)), size)
		if err != nil {
			return nil, err
		}
		sized := column{title: fmt.Sprint(size, " ", s.unit)}
		for n := range cmp.Or(o.runs, 1) {
			label := fmt.Sprintf("%s, %s, run %d", name, sized.title, n+1)
			measured, err := trial{label: label, contestant: c, charts: charts, steps: orElse(o.steps, scaleSteps), patience: o.patience}.run(ctx)
			if err != nil {
				return nil, err
			}
			sized.runs = append(sized.runs, measured)
		}
		columns = append(columns, sized)
		all = append(all, sized.runs...)
	}
	printTable(name, growth(columns[0], columns[1], o.factor))
	if o.details {
		printTable(name+": details", details(columns))
	}
	return all, nil
}

// watch runs one small chart and many other resources, with the provider watching registrations and without.
func watch(ctx context.Context, o options, name, dir string) (runs, error) {
	charts, err := writeChains(dir, 1, 1)
	if err != nil {
		return nil, err
	}
	o.runs = cmp.Or(o.runs, watchingRuns)
	return contest(ctx, o, name, watching(o.resources), charts)
}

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

// slack is how far growth may exceed that of the size and still count as linear.
const slack = 1.25

// A shape makes up charts of a given size in a folder.
type shape struct {
	unit  string
	small int
	write func(dir string, size int) (corpus.Charts, error)
}

// scale runs helmchain on each shape at two sizes.
func scale(ctx context.Context, o options) error {
	names := []string{"chain", "fan", "objects"}
	shapes := map[string]shape{
		"chain":   {"charts", o.charts, writeChain},
		"fan":     {"charts", o.charts, writeFan},
		"objects": {"objects", o.objects, writeLargeChart},
	}
	switch {
	case len(o.contestants) > 0:
		return errors.New("-scale runs helmchain alone, and takes no -contestants")
	case o.charts < 2 || o.factor < 2 || o.objects < 10 || o.objects%10 != 0:
		return errors.New("-charts and -factor must be at least 2, and -objects a multiple of 10")
	}
	if err := oneOf("workload", o.workloads, names); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "helmchain-scale-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	runCount, busySteps := cmp.Or(o.runs, 1), 0
	for _, name := range orElse(o.workloads, names) {
		s := shapes[name]
		var results [2]runs
		header := []string{""}
		for i, size := range []int{s.small, s.small * o.factor} {
			charts, err := s.write(filepath.Join(dir, name, strconv.Itoa(size)), size)
			if err != nil {
				return err
			}
			header = append(header, fmt.Sprint(size, " ", s.unit))
			for n := range runCount {
				label := fmt.Sprintf("%s, %d %s, run %d", name, size, s.unit, n+1)
				measured, err := trial{label: label, contestant: helmchain, charts: charts, steps: orElse(o.steps, allSteps)}.run(ctx)
				if err != nil {
					return err
				}
				results[i] = append(results[i], measured)
			}
			busySteps += results[i].busySteps()
		}
		header = append(header, "Growth", fmt.Sprintf("At most %g x", slack*float64(o.factor)))
		printTable(name, append([][]string{header}, growth(results[0], results[1], o.factor)...))
	}
	printConditions(runCount, busySteps)
	return nil
}

func growth(small, large runs, factor int) [][]string {
	var measures []measure
	for _, step := range allSteps {
		measures = append(measures, measure{step, elapsed}, measure{step, cpu}, measure{step, requests})
	}
	var rows [][]string
	for _, m := range append(measures, peakMemory, stateSize) {
		from, measuredSmall := small.median(m)
		to, measuredLarge := large.median(m)
		if !measuredSmall || !measuredLarge {
			continue
		}
		ratio := ""
		if from > 0 {
			ratio = fmt.Sprintf("%.1f x", to/from)
		}
		rows = append(rows, []string{m.String(), small.cell(m), large.cell(m), ratio, yesOrNo(to <= from*slack*float64(factor))})
	}
	return rows
}

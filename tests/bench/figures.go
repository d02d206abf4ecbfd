package main

import (
	"fmt"
	"slices"
)

// A quantity is what a figure counts.
type quantity string

const (
	elapsed     quantity = "time"
	engineCPU   quantity = "engine CPU"
	hostCPU     quantity = "language CPU"
	providerCPU quantity = "provider CPU"
	clusterCPU  quantity = "cluster CPU"
	memory      quantity = "peak memory"
	requests    quantity = "API requests"
	state       quantity = "state"
	// busy is 1 for a step that had to start before the machine was idle.
	busy quantity = "busy"
)

func (q quantity) format(value float64) string {
	switch {
	case slices.Contains([]quantity{elapsed, engineCPU, hostCPU, providerCPU, clusterCPU}, q):
		return fmt.Sprintf("%.2fs", value)
	case q == requests:
		return fmt.Sprintf("%.0f", value)
	case value >= 10<<20:
		return fmt.Sprintf("%.0f MiB", value/(1<<20))
	}
	return fmt.Sprintf("%.0f KiB", value/(1<<10))
}

// A measure is a quantity during one step or, with no step, its highest value in any.
type measure struct {
	step     string
	quantity quantity
}

var (
	stateSize  = measure{up, state}
	peakMemory = measure{quantity: memory}
)

func (m measure) String() string {
	switch {
	case m.quantity == elapsed:
		return stepTitles[m.step]
	case m.quantity == state || m.step == "":
		return string(m.quantity)
	}
	return stepTitles[m.step] + ": " + string(m.quantity)
}

// figures are what one trial measured.
type figures map[measure]float64

func (f figures) get(m measure) (value float64, ok bool) {
	for key, v := range f {
		if key.quantity == m.quantity && (m.step == "" || key.step == m.step) {
			value, ok = max(value, v), true
		}
	}
	return value, ok
}

// runs are the figures of the same trial, made several times.
type runs []figures

func (r runs) sorted(m measure) []float64 {
	var values []float64
	for _, f := range r {
		if value, ok := f.get(m); ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func (r runs) median(m measure) (float64, bool) {
	values := r.sorted(m)
	if len(values) == 0 {
		return 0, false
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2, true
}

// cell shows the median. It is empty if nothing was measured.
func (r runs) cell(m measure) string {
	median, ok := r.median(m)
	if !ok {
		return ""
	}
	return m.quantity.format(median)
}

// spread shows the range of a time that was measured more than once, to follow its cell.
func (r runs) spread(m measure) string {
	values := r.sorted(m)
	if m.quantity != elapsed || len(values) < 2 {
		return ""
	}
	return fmt.Sprintf(" (%.2f-%.2f)", values[0], values[len(values)-1])
}

func (r runs) busySteps() (count int) {
	for _, f := range r {
		for m := range f {
			if m.quantity == busy {
				count++
			}
		}
	}
	return count
}

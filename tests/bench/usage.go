package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Everything here reads /proc. Where there is none, the tables have no figures for memory and CPU time.

const (
	ticksPerSecond = 100
	sampleInterval = 20 * time.Millisecond
	// Finding processes costs far more than reading known ones, so only some samples do it.
	samplesPerSearch = 10
)

// usage is what a process has taken so far. fileBytes is the part of its memory that holds the program itself.
type usage struct{ seconds, peakBytes, fileBytes float64 }

// peakOf gives the memory of processes that run one program at the same time, and so share one copy of it.
func peakOf(processes []usage) float64 {
	var own, shared float64
	for _, used := range processes {
		own += used.peakBytes - used.fileBytes
		shared = max(shared, used.fileBytes)
	}
	return own + shared
}

// sampler adds up what a Pulumi command's processes use. Pulumi reaps its plugins, so their final rusage is out of
// reach, and the CLI's own includes theirs.
type sampler struct {
	// seconds holds the last CPU time that was read of each process.
	seconds   map[quantity]map[int]float64
	peakBytes float64
}

func (s *sampler) sample(processes map[quantity][]int, read func(pid int) (usage, bool)) {
	for q, pids := range processes {
		var running []usage
		for _, pid := range pids {
			if used, ok := read(pid); ok {
				if s.seconds[q] == nil {
					s.seconds[q] = map[int]float64{}
				}
				s.seconds[q][pid] = used.seconds
				running = append(running, used)
			}
		}
		if q == providerCPU {
			s.peakBytes = max(s.peakBytes, peakOf(running))
		}
	}
}

// totals has no entry for a program that was never seen.
func (s *sampler) totals() map[quantity]float64 {
	totals := map[quantity]float64{}
	for q, processes := range s.seconds {
		for _, seconds := range processes {
			totals[q] += seconds
		}
	}
	if s.peakBytes > 0 {
		totals[memory] = s.peakBytes
	}
	return totals
}

// watchUsage samples the CLI, its language host and a plugin, until the returned function is called. Without a plugin
// it samples nothing.
func watchUsage(command *stack.Command, plugin string) func() map[quantity]float64 {
	stop, stopped := make(chan struct{}), make(chan struct{})
	s := sampler{seconds: map[quantity]map[int]float64{}}
	go func() {
		defer close(stopped)
		var processes map[quantity][]int
		for n := 0; plugin != ""; n++ {
			select {
			case <-stop:
				return
			case <-time.After(sampleInterval):
			}
			if n%samplesPerSearch == 0 || len(processes[providerCPU]) == 0 && n%3 == 0 {
				cli, below, _ := command.Processes() // a failed search is made again
				processes = map[quantity][]int{engineCPU: {cli}, hostCPU: below[string(tools.YAMLHost)], providerCPU: below[plugin]}
			}
			s.sample(processes, usageOf)
		}
	}()
	return func() map[quantity]float64 {
		close(stop)
		<-stopped
		return s.totals()
	}
}

// secondsOf is the CPU time that some processes have taken so far.
func secondsOf(pids []int) (seconds float64) {
	for _, pid := range pids {
		used, _ := usageOf(pid)
		seconds += used.seconds
	}
	return seconds
}

func usageOf(pid int) (usage, bool) {
	stat := readText(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields after the program's name start with the third; utime and stime are the 14th and 15th.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	status := fmt.Sprintf("/proc/%d/status", pid)
	peak, running := property(status, "VmHWM")
	file, _ := property(status, "RssFile")
	if !running || len(fields) < 13 {
		return usage{}, false
	}
	bytes := func(text string) float64 { return number(strings.TrimSuffix(text, " kB")) * 1024 }
	return usage{(number(fields[11]) + number(fields[12])) / ticksPerSecond, bytes(peak), bytes(file)}, true
}

// awaitQuiet waits for the machine to be idle, and reports whether it became so. A control plane stays busy for a
// while after it starts or gains CRDs, which would otherwise be charged to the next step.
func awaitQuiet(ctx context.Context, patience time.Duration) bool {
	const window, idleEnough = 400 * time.Millisecond, 0.8
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; {
		idleBefore, allBefore := machineTicks()
		time.Sleep(window)
		if idle, all := machineTicks(); idle-idleBefore >= idleEnough*(all-allBefore) {
			return true
		}
	}
	return false
}

func machineTicks() (idle, all float64) {
	line, _, _ := strings.Cut(readText("/proc/stat"), "\n")
	for i, field := range strings.Fields(strings.TrimPrefix(line, "cpu")) {
		all += number(field)
		if i == 3 {
			idle = number(field)
		}
	}
	return idle, all
}

// property reads a line of the form "name: value".
func property(file, name string) (string, bool) {
	for line := range strings.Lines(readText(file)) {
		if key, value, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), true
		}
	}
	return "", false
}

// readText is empty for a process that has ended.
func readText(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

package main

import (
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A workload is a set of charts, with who deploys it and what is timed unless flags say otherwise.
type workload struct {
	// charts are names in the index of public charts.
	charts      []string
	contestants []contestant
	steps       []string
	// roundTrip is added to the distance of the API server.
	roundTrip time.Duration
	// others counts the program's resources that are no charts.
	others  int
	targets []target
}

var publicWorkloads = []string{"monitoring", "platform", "distant"}

func workloadNamed(name string) workload {
	monitoring := []string{"kube-prometheus-stack"}
	memoryTarget := target{measure: peakMemory, limit: 250 << 20}
	switch name {
	case "monitoring":
		return workload{
			charts:      monitoring,
			contestants: []contestant{helmCLI, peerRelease, helmchain},
			steps:       []string{preview, up, unchanged, changed, upgrade, destroy},
			targets: []target{
				{measure{preview, elapsed}, 1, peerRelease},
				{measure{unchanged, elapsed}, 0.5, peerRelease},
				{measure{changed, elapsed}, 1, peerRelease},
				{measure{up, elapsed}, 0.75, helmCLI},
				{measure{upgrade, elapsed}, 0.55, helmCLI},
				{measure{destroy, elapsed}, 0.75, peerRelease},
				{measure: stateSize, limit: 60 << 10},
				memoryTarget,
			},
		}
	case "platform":
		return workload{
			charts:      corpus.Platform,
			contestants: []contestant{peerRelease, helmchain},
			steps:       []string{preview, up},
			targets: []target{
				{measure{preview, elapsed}, 1.2, peerRelease},
				{measure{up, elapsed}, 0.6, peerRelease},
				memoryTarget,
			},
		}
	case "distant":
		return workload{
			charts:      monitoring,
			contestants: []contestant{helmCLI, helmchain},
			steps:       []string{up, upgrade},
			roundTrip:   50 * time.Millisecond,
			targets: []target{
				{measure{up, elapsed}, 0.4, helmCLI},
				{measure{upgrade, elapsed}, 0.4, helmCLI},
			},
		}
	}
	return workload{charts: []string{name}, contestants: contestants, steps: []string{preview, up, unchanged, destroy}}
}

// watching measures what it costs that the provider is shown each of a program's registrations.
func watching(others int) workload {
	return workload{
		contestants: []contestant{unwatched, helmchain},
		steps:       []string{preview},
		others:      others,
		targets:     []target{{measure{preview, elapsed}, 1.05, unwatched}},
	}
}

// entrants returns the contestants that a flag named, or else the workload's own.
func (w workload) entrants(names []string) []contestant {
	if len(names) == 0 {
		return w.contestants
	}
	return slices.DeleteFunc(slices.Clone(contestants), func(c contestant) bool { return !slices.Contains(names, c.name) })
}

// targetsCover reports whether the table of targets has something to say of each of these contestants and steps.
func (w workload) targetsCover(entrants []contestant, steps []string) bool {
	otherPeer := slices.ContainsFunc(entrants, func(c contestant) bool { return !slices.Contains(w.contestants, c) })
	otherStep := slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(w.steps, step) })
	return len(w.targets) > 0 && !otherPeer && !otherStep
}

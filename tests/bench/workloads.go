package main

import (
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A workload is a set of charts. Its targets say who deploys it and what is timed, unless flags say otherwise.
type workload struct {
	// charts are names in the index of public charts.
	charts []string
	// roundTrip is added to the distance of the API server.
	roundTrip time.Duration
	// others counts the program's resources that are no charts.
	others  int
	targets []target
}

var publicWorkloads = []string{"monitoring", "platform", "distant"}

func workloadNamed(name string) workload {
	monitoring := []string{"kube-prometheus-stack"}
	everywhere := []target{
		timeOf(cached, 1, released), timeOf(unchanged, 1, released), timeOf(changed, 1, released),
		{measure: stateSize, peers: []contestant{peerRelease}},
		{measure: peakMemory, limit: 250 << 20},
	}
	switch name {
	case "monitoring":
		return workload{charts: monitoring, targets: append([]target{
			timeOf(up, 0.7, helmCLI), timeOf(upgrade, 0.5, helmCLI), timeOf(destroy, 0.5, peerRelease),
			timeOf(preview, 0.15, peerChart), timeOf(changed, 0.15, peerChart), timeOf(preview, 0, peerRelease),
		}, everywhere...)}
	case "platform":
		return workload{charts: corpus.Platform, targets: append([]target{
			timeOf(up, 0.5, helmfile, peerRelease), timeOf(upgrade, 0.5, helmfile, peerRelease), timeOf(destroy, 0.5, helmfile, peerRelease),
			timeOf(preview, 0, peerRelease), timeOf(cached, 1.2, peerRelease),
		}, everywhere...)}
	case "distant":
		return workload{charts: monitoring, roundTrip: 50 * time.Millisecond, targets: []target{timeOf(up, 0.5, helmCLI), timeOf(upgrade, 0.5, helmCLI)}}
	}
	peers := []contestant{helmCLI, peerRelease}
	return workload{charts: []string{name}, targets: []target{
		timeOf(up, 0.5, peers...), timeOf(destroy, 0.5, peers...), timeOf(preview, 0.5, peerChart), timeOf(unchanged, 0.5, peerChart),
	}}
}

// watching measures what it costs that the provider is shown each of a program's registrations.
func watching(others int) workload {
	return workload{others: others, targets: []target{timeOf(preview, 1.05, unwatched)}}
}

// entrants returns the contestants that a flag named, or else the targets' peers and helmchain.
func (w workload) entrants(names []string) (entrants []contestant) {
	if len(names) > 0 {
		return contestantsNamed(names)
	}
	for _, t := range w.targets {
		for _, peer := range t.peers {
			if !slices.Contains(entrants, peer) {
				entrants = append(entrants, peer)
			}
		}
	}
	return append(entrants, helmchain)
}

func contestantsNamed(names []string) []contestant {
	return slices.DeleteFunc(slices.Clone(contestants), func(c contestant) bool { return !slices.Contains(names, c.name) })
}

// stepsOf returns the steps of a contestant that some target needs. A peer that no target names runs helmchain's.
func (w workload) stepsOf(c contestant) (steps []string) {
	isPeer := c != helmchain && slices.Contains(w.entrants(nil), c)
	for _, t := range w.targets {
		if t.step != "" && (!isPeer || slices.Contains(t.peers, c)) {
			steps = append(steps, t.step)
		}
	}
	return withEarlier(steps)
}

package main

import "fmt"

// A workload is a set of public charts, with who deploys it and what is timed unless flags say otherwise.
type workload struct {
	charts, contestants, steps []string
	targets                    []target
}

// A target bounds one of our figures: as a multiple of a peer's, or outright if it names no peer.
type target struct {
	measure
	limit float64
	peer  contestant
}

var (
	stateSize  = measure{up, state}
	peakMemory = measure{quantity: memory}
)

func workloadNamed(name string) workload {
	switch name {
	case "monitoring":
		return workload{
			charts: []string{"kube-prometheus-stack"}, contestants: contestantNames(), steps: []string{preview, up, unchanged, destroy},
			targets: []target{
				{measure{preview, elapsed}, 2, peerRelease},
				{measure{preview, elapsed}, 0.25, peerChart},
				{measure{unchanged, elapsed}, 1, peerRelease},
				{measure{up, elapsed}, 0.9, helmCLI},
				{measure{destroy, elapsed}, 1.25, peerRelease},
				{measure: stateSize, limit: 100 << 10},
				{measure: peakMemory, limit: 300 << 20},
			},
		}
	case "platform":
		return workload{
			charts: []string{
				"prometheus-operator-crds", "cert-manager", "external-secrets", "argo-cd", "istio-base", "istiod",
				"cloudnative-pg", "cnpg-cluster", "flagger", "podinfo", "rancher-backup-crd", "rancher-backup",
			},
			// The v4 Chart is too slow to be worth running here.
			contestants: []string{helmCLI.name, peerRelease.name, helmchain.name}, steps: []string{preview, up},
			targets: []target{
				{measure{preview, elapsed}, 4, peerRelease},
				{measure{up, elapsed}, 0.8, peerRelease},
				{measure: peakMemory, limit: 300 << 20},
			},
		}
	}
	return workload{charts: []string{name}, contestants: contestantNames(), steps: []string{preview, up, unchanged, destroy}}
}

// judge returns the target in words, our result, and whether that meets it.
func (t target) judge(results map[contestant]runs) (goal, result, met string) {
	ours, measured := results[helmchain].median(t.measure)
	goal, result = "at most "+t.quantity.format(t.limit), t.quantity.format(ours)
	if t.peer != (contestant{}) {
		theirs, ran := results[t.peer].median(t.measure)
		ours, measured = ours/theirs, measured && ran
		goal, result = fmt.Sprintf("at most %g x %s", t.limit, t.peer.title), fmt.Sprintf("%.2f x", ours)
	}
	if !measured {
		return goal, "", "not run"
	}
	return goal, result, yesOrNo(ours <= t.limit)
}

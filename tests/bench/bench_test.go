package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

var upTime = measure{up, elapsed}

func timed(seconds ...float64) (r runs) {
	for _, value := range seconds {
		r = append(r, figures{upTime: value})
	}
	return r
}

func TestTargetsJudgeMedians(t *testing.T) {
	results := map[contestant]runs{helmchain: timed(30, 8, 7), helmCLI: timed(9, 11), peerRelease: timed(8.5)}
	results[helmchain][0][measure{preview, memory}] = 200 << 20
	results[helmchain][0][measure{up, memory}] = 310 << 20
	assert.Equal(t, [][]string{
		{"install", "Helm 10.00s", "8.00s", "0.80", "0.9", "yes"},
		{"install", "Release 8.50s", "8.00s", "0.94", "0.9", "**no**"},
		{"install", "", "8.00s", "", "0.9", "not run"},
		{"install", "Helm 10.00s", "8.00s", "0.80", "", ""},
		{"peak memory", "", "310 MiB", "", "300 MiB", "**no**"},
		{"state", "", "", "", "100 KiB", "not run"},
	}, verdicts([]target{
		timeOf(up, 0.9, helmCLI), timeOf(up, 0.9, helmCLI, peerRelease), timeOf(up, 0.9, helmCLI, peerChart), timeOf(up, 0, helmCLI),
		{measure: peakMemory, limit: 300 << 20}, {measure: stateSize, limit: 100 << 10},
	}, results)[1:])
}

func TestAWorkloadRunsWhatItsTargetsNeed(t *testing.T) {
	for _, w := range []workload{workloadNamed("monitoring"), workloadNamed("platform"), workloadNamed("distant"), workloadNamed("podinfo"), watching(1)} {
		require.NotEmpty(t, w.targets)
		for _, target := range w.targets {
			for _, peer := range target.peers {
				assert.Contains(t, w.entrants(nil), peer)
				assert.Contains(t, w.stepsOf(peer), target.step)
				assert.Contains(t, w.stepsOf(helmchain), target.step)
				assert.NotEmpty(t, peer.commands(target.step, corpus.Charts{{}}), "%s has no %s", peer.title, target)
			}
		}
	}
}

func TestAPeerRunsOnlyTheStepsOfItsTargets(t *testing.T) {
	assert.Equal(t, []string{preview, up, changed}, workloadNamed("monitoring").stepsOf(peerChart))
	assert.Equal(t, []string{up, upgrade}, workloadNamed("distant").stepsOf(peerChart), "no target names it")
}

func TestTheChangeMustReachEveryChart(t *testing.T) {
	charts := withNewLabel(corpus.Charts{{Name: "app"}, {Name: "cert-manager"}})
	label := map[string]any{"commonLabels": map[string]any{"team": "platform"}}
	assert.Equal(t, label, charts[0].Inputs["values"])
	assert.Equal(t, map[string]any{"global": label}, charts[1].Inputs["values"])
	assert.True(t, updatesEach("~ 12 to update", 12))
	assert.False(t, updatesEach("~ 11 updated", 12))
	assert.False(t, updatesEach("12 unchanged", 12))
}

func TestDetailsHaveTheRangeAndNoEmptyRow(t *testing.T) {
	assert.Equal(t, [][]string{{"", "a", "b"}, {"install", "2.00s (1.00-4.00)", ""}}, details([]column{{"a", timed(4, 1, 2)}, {"b", nil}}))
}

func TestGrowthBeyondTheSizeIsNamed(t *testing.T) {
	sized := func(seconds, engine, provider, calls float64) column {
		return column{runs: runs{{upTime: seconds, {up, engineCPU}: engine, {up, providerCPU}: provider, {up, requests}: calls}}}
	}
	for want, large := range map[string]column{
		"yes":                                sized(25, 20, 10, 0),
		"**no**: time":                       sized(26, 20, 10, 0),
		"**no**: provider CPU, API requests": sized(25, 20, 13, 1),
	} {
		row := []string{"install", "2.00s", large.runs.cell(upTime), "20.00s", "", large.runs.cell(measure{up, providerCPU}), want}
		assert.Equal(t, [][]string{row}, growth(sized(2, 1, 1, 0), large, 10)[1:])
	}
}

func TestChainsHangSideBySideFromTheFirstChart(t *testing.T) {
	for depth, want := range map[int][]int{1: {0, 0, 0, 0, 0}, 2: {0, 1, 0, 3, 0}, 9: {0, 1, 2, 3, 4}} {
		var parents []int
		for chart := 1; chart <= 5; chart++ {
			parents = append(parents, parentOf(chart, depth))
		}
		assert.Equal(t, want, parents, "depth %d", depth)
	}
}

func TestOtherResourcesComeAfterTheChart(t *testing.T) {
	text, err := program(corpus.Charts{{Name: "app"}}, corpus.Helmchain, 3)
	require.NoError(t, err)
	var parsed struct {
		Resources map[string]struct{ Options struct{ DependsOn []string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	assert.Len(t, parsed.Resources, 4)
	assert.Equal(t, []string{"${app}"}, parsed.Resources["other-2"].Options.DependsOn)
}

func TestEachProgramKeepsTheTimeOfItsEndedProcesses(t *testing.T) {
	s := sampler{seconds: map[quantity]map[int]float64{}}
	for _, alive := range []map[int]usage{
		{1: {seconds: 1, peakBytes: 900}, 2: {seconds: 2, peakBytes: 10}, 3: {seconds: 4, peakBytes: 20}},
		{1: {seconds: 8, peakBytes: 900}, 2: {seconds: 3, peakBytes: 15}},
	} {
		s.sample(map[quantity][]int{engineCPU: {1}, providerCPU: {2, 3}, hostCPU: {4}}, func(pid int) (usage, bool) {
			used, ok := alive[pid]
			return used, ok
		})
	}
	assert.Equal(t, map[quantity]float64{engineCPU: 8, providerCPU: 7, memory: 30}, s.totals())
}

func TestStepsBringThoseThatTheyNeed(t *testing.T) {
	assert.Equal(t, []string{preview, up, destroy}, withEarlier([]string{destroy, preview}))
	assert.Equal(t, []string{preview}, withEarlier([]string{preview}))
	assert.Equal(t, []string{preview, cached}, withEarlier([]string{cached}))
}

func TestTheLargeChartHasTheSizeAskedFor(t *testing.T) {
	charts, err := writeLargeChart(t.TempDir(), 150)
	require.NoError(t, err)
	templates, err := filepath.Glob(filepath.Join(charts[0].Path, "templates", "*"))
	require.NoError(t, err)
	objects := 0
	for _, template := range templates {
		objects += strings.Count(readText(template), "\nkind: ")
	}
	assert.Equal(t, 150, objects)
}

func TestUsageIsReadOnlyForALiveProcess(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc")
	}
	used, ok := usageOf(os.Getpid())
	require.True(t, ok)
	assert.Greater(t, used.peakBytes, float64(1<<20))
	_, ok = usageOf(-1)
	assert.False(t, ok)
}

func TestProcessesOfOneProgramCountItOnce(t *testing.T) {
	provider, worker := usage{peakBytes: 150, fileBytes: 60}, usage{peakBytes: 80, fileBytes: 50}
	assert.InDelta(t, 150, peakOf([]usage{provider}), 0)
	assert.InDelta(t, 180, peakOf([]usage{provider, worker}), 0)
}

package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		{"up", "at most 0.9 x Helm CLI", "0.80 x", "yes"},
		{"up", "at most 0.9 x Release", "0.94 x", "**no**"},
		{"up", "at most 0.9 x v4 Chart", "", "not run"},
		{"provider peak memory", "at most 300 MiB", "310 MiB", "**no**"},
		{"state", "at most 100 KiB", "", "not run"},
	}, verdicts([]target{
		{upTime, 0.9, helmCLI}, {upTime, 0.9, peerRelease}, {upTime, 0.9, peerChart},
		{measure: peakMemory, limit: 300 << 20}, {measure: stateSize, limit: 100 << 10},
	}, results)[1:])
}

func TestGrowthBeyondTheSizeIsMarked(t *testing.T) {
	assert.Equal(t, [][]string{{"up", "2.00 s", "22.00 s", "11.0 x", "yes"}}, growth(timed(2), timed(22), 10))
	assert.Equal(t, [][]string{{"up", "2.00 s", "40.00 s", "20.0 x", "**no**"}}, growth(timed(2), timed(40), 10))
}

func TestLaterStepsBringUp(t *testing.T) {
	assert.Equal(t, []string{preview, up, destroy}, withUp([]string{destroy, preview}))
	assert.Equal(t, []string{preview}, withUp([]string{preview}))
}

func TestARaceReportIsAnError(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, raceIn(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, raceLog+".123"), []byte("WARNING: DATA RACE"), 0o600))
	assert.ErrorContains(t, raceIn(dir), "WARNING: DATA RACE")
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

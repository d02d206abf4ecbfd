//go:build unix

package source

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
)

// atScale times a run that starts with an empty cache, at a usual size and at ten and a hundred times that.
func atScale(b *testing.B, usual int, prepare func(b *testing.B, size int) []Spec) {
	for _, size := range []int{usual, 10 * usual, 100 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			isolate(b)
			specs := prepare(b, size)
			defer reportCPU(b, cpuTime())
			for b.Loop() {
				run := newRun()
				run.cache.dir = b.TempDir()
				for _, spec := range specs {
					_, err := run.Fetch(b.Context(), spec)
					require.NoError(b, err)
				}
			}
		})
	}
}

// cpuTime is in nanoseconds, and includes git's and the server's.
func cpuTime() (total int64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only for an unknown who.
		total += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return total
}

func reportCPU(b *testing.B, since int64) {
	b.ReportMetric(float64(cpuTime()-since)/1e6/float64(b.N), "cpu-ms/op")
}

func numbered(count int) (charts []testChart) {
	for i := range count {
		charts = append(charts, testChart{Name: fmt.Sprint("app", i), Version: "1.0.0"})
	}
	return charts
}

func BenchmarkFilesOfAChartInGit(b *testing.B) {
	atScale(b, 50, func(b *testing.B, size int) []Spec {
		repo := newGit(b, public)
		chart := app("1.0.0")
		for i := range size {
			chart.Files[fmt.Sprintf("templates/%d.yaml", i)] = fmt.Sprint("name: ", i)
		}
		repo.Commit("", chart)
		return []Spec{{Chart: repo.URL + "@app"}}
	})
}

func BenchmarkCommitsBeforeAChart(b *testing.B) {
	atScale(b, 100, func(b *testing.B, size int) []Spec {
		repo := newGit(b, public)
		history := exec.Command("git", "-C", repo.Dir, "fast-import", "--quiet")
		history.Stdin = strings.NewReader(strings.Repeat("commit refs/heads/main\ncommitter T <t@example.com> 1 +0000\ndata 0\n\n", size))
		require.NoError(b, history.Run())
		repo.Commit("", app("1.0.0"))
		return []Spec{{Chart: repo.URL + "@app"}}
	})
}

func BenchmarkChartsOfOneCommit(b *testing.B) {
	atScale(b, 3, func(b *testing.B, size int) (specs []Spec) {
		repo := newGit(b, public)
		repo.Commit("charts", numbered(size)...)
		for _, chart := range numbered(size) {
			specs = append(specs, Spec{Chart: chart.Name, Repo: repo.URL + "@charts"})
		}
		return specs
	})
}

// The repository has 200 times as many tags as are used.
func BenchmarkTagsOfOneRepository(b *testing.B) {
	atScale(b, 1, func(b *testing.B, size int) (specs []Spec) {
		repo := newGit(b, public)
		commit := repo.Commit("", app("1.0.0"))
		var refs strings.Builder
		for i := range 200 * size {
			fmt.Fprintf(&refs, "%s refs/tags/v%d\n", commit, i)
		}
		write(b, filepath.Join(repo.Dir, ".git", "packed-refs"), refs.String())
		for i := range size {
			specs = append(specs, Spec{Chart: fmt.Sprint(repo.URL, "@app?ref=v", i)})
		}
		return specs
	})
}

// The index has ten times as many charts as are used, each with 30 versions.
func BenchmarkChartsOfOneIndex(b *testing.B) {
	atScale(b, 2, func(b *testing.B, size int) (specs []Spec) {
		repo := chartserver.NewRepository(b, public)
		address := repo.Publish(app("1.0.0"))
		text := bytes.NewBufferString("apiVersion: v1\nentries:\n")
		for i, chart := range numbered(10 * size) {
			fmt.Fprintf(text, "  %s:\n", chart.Name)
			for version := range 30 {
				fmt.Fprintf(text, "  - version: 1.0.%d\n    urls: [%q]\n    keywords:\n%s", version, address, strings.Repeat("    - one of many words\n", 20))
			}
			if i%10 == 0 {
				specs = append(specs, Spec{Chart: chart.Name, Repo: repo.URL})
			}
		}
		repo.Put("index.yaml", text.Bytes())
		return specs
	})
}

// The cache has ten times as many files as are added.
func BenchmarkStoringInAFullCache(b *testing.B) {
	for _, size := range []int{3, 30, 300} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			isolate(b)
			for i := range 10 * size {
				write(b, filepath.Join(os.Getenv("HELMCHAIN_CACHE_DIR"), "blobs", fmt.Sprintf("%064x", i)), "")
			}
			defer reportCPU(b, cpuTime())
			for round := 0; b.Loop(); round++ {
				run := newRun()
				for i := range size {
					run.cache.store(keyOf(i), artifact{archive: fmt.Append(nil, round, i)})
				}
			}
		})
	}
}

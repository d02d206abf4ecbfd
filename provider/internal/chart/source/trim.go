package source

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/dirsize"
)

const (
	// leastFileSize is about what a small file takes of a disk.
	leastFileSize = 4 << 10
	// trimsPerLimit is how often a process trims while it adds as much as the cache may hold.
	trimsPerLimit = 32
)

// grew trims after the first thing that a process adds, and then only now and again, since a trim looks at every entry.
func (c cache) grew(size int64) {
	if c.untilTrim.Add(-max(size, leastFileSize)) < 0 {
		c.untilTrim.Store(c.limit / trimsPerLimit)
		c.trim()
	}
}

// trim deletes the files and commits that were used longest ago, until the rest fit. It touches only the names that the cache gives.
func (c cache) trim() {
	type entry struct {
		path string
		size int64
		used time.Time
	}
	c.sweep()
	var entries []entry
	for _, kind := range []string{"blobs", "pins", commitsKind, resultsKind} {
		files, _ := os.ReadDir(filepath.Join(c.dir, kind))
		for _, file := range files {
			path, isOurs := c.path(kind, "sha256:"+file.Name())
			info, err := file.Info()
			if !isOurs || err != nil {
				continue
			}
			size := info.Size()
			if info.IsDir() {
				size = dirsize.Of(path)
			}
			entries = append(entries, entry{path, max(size, leastFileSize), info.ModTime()})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	room := c.limit
	for _, e := range entries {
		if room -= e.size; room < 0 {
			_ = os.RemoveAll(e.path)
		}
	}
}

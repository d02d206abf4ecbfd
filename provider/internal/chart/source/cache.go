package source

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

var wellFormedDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// cache is a folder of blobs, each named by its digest, and of pins, which say what blobs an exact version has.
// Files appear by rename and blobs are checked when read, so processes share it without locks. Any failure is a miss.
type cache struct {
	dir string
	// limit is the most bytes that it keeps.
	limit int64
}

type pinRecord struct {
	Name       string `json:"name"`
	Archive    string `json:"archive"`
	Provenance string `json:"provenance,omitempty"`
}

func defaultCache() cache {
	if dir := os.Getenv("HELMCHAIN_CACHE_DIR"); dir != "" {
		return cache{dir, maxCacheSize}
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return cache{}
	}
	return cache{filepath.Join(dir, "helmchain", "charts"), maxCacheSize}
}

func (c cache) blob(digest string) ([]byte, bool) {
	data, ok := c.read("blobs", digest)
	if !ok || digestOf(data) != digest {
		return nil, false
	}
	return data, true
}

func (c cache) pinned(pin string) (artifact, bool) {
	var record pinRecord
	if data, ok := c.read("pins", pin); !ok || json.Unmarshal(data, &record) != nil {
		return artifact{}, false
	}
	archive, ok := c.blob(record.Archive)
	provenance, _ := c.blob(record.Provenance)
	return artifact{name: record.Name, archive: archive, provenance: provenance}, ok
}

// store keeps an artifact's content, and unless pin is empty, the way to find it without the network.
func (c cache) store(pin string, a artifact) {
	record := pinRecord{Name: a.name, Archive: c.storeBlob(a.archive)}
	if a.provenance != nil {
		record.Provenance = c.storeBlob(a.provenance)
	}
	if data, err := json.Marshal(record); err == nil {
		c.write("pins", pin, data)
	}
	c.trim()
}

// leastFileSize is about what a small file takes of a disk.
const leastFileSize = 4 << 10

// trim deletes the files and commits that were used longest ago, until the rest fit. It touches only the names that the cache gives.
func (c cache) trim() {
	type entry struct {
		path string
		size int64
		used time.Time
	}
	c.sweep()
	var entries []entry
	for _, kind := range []string{"blobs", "pins", commitsKind} {
		files, _ := os.ReadDir(filepath.Join(c.dir, kind))
		for _, file := range files {
			path, isOurs := c.path(kind, "sha256:"+file.Name())
			if info, err := file.Info(); isOurs && err == nil {
				entries = append(entries, entry{path, max(git.Size(path), leastFileSize), info.ModTime()})
			}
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

func (c cache) storeBlob(data []byte) string {
	digest := digestOf(data)
	if _, ok := c.blob(digest); !ok {
		c.write("blobs", digest, data)
	}
	return digest
}

// path refuses anything but a digest, since digests also come from servers.
func (c cache) path(kind, digest string) (string, bool) {
	return filepath.Join(c.dir, kind, strings.TrimPrefix(digest, "sha256:")), c.dir != "" && wellFormedDigest.MatchString(digest)
}

func (c cache) read(kind, digest string) ([]byte, bool) {
	path, ok := c.path(kind, digest)
	if !ok {
		return nil, false
	}
	data, err := readFile(path, MaxChartSize)
	_ = os.Chtimes(path, time.Time{}, time.Now()) // for trim
	return data, err == nil
}

func (c cache) write(kind, digest string, data []byte) {
	if path, ok := c.path(kind, digest); ok {
		_ = textfile.Replace(path, data, 0o600)
	}
}

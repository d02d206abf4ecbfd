package source

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

var wellFormedDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// cache is a folder of blobs, each named by its digest, and of pins, which say what blobs an exact version has.
// Files appear by rename and blobs are checked when read, so processes share it without locks. Any failure is a miss.
type cache struct {
	dir string
	// limit is the most bytes that a trim keeps.
	limit int64
	// untilTrim is how many more bytes this process may add before it trims.
	untilTrim *atomic.Int64
}

type pinRecord struct {
	Name       string `json:"name"`
	Archive    string `json:"archive"`
	Provenance string `json:"provenance,omitempty"`
}

func defaultCache() cache {
	c := cache{dir: os.Getenv("HELMCHAIN_CACHE_DIR"), limit: maxCacheSize, untilTrim: new(atomic.Int64)}
	if dir, err := os.UserCacheDir(); c.dir == "" && err == nil {
		c.dir = filepath.Join(dir, "helmchain", "charts")
	}
	return c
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
}

func (c cache) storeBlob(data []byte) string {
	digest := digestOf(data)
	c.write("blobs", digest, data)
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

// write leaves a file alone that has the data already, so that a run which adds nothing doesn't trim.
func (c cache) write(kind, digest string, data []byte) {
	if known, ok := c.read(kind, digest); ok && bytes.Equal(known, data) {
		return
	}
	if path, ok := c.path(kind, digest); ok && textfile.Replace(path, data, 0o600) == nil {
		c.grew(int64(len(data)))
	}
}

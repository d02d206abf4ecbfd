package source

import (
	"fmt"
	"io"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

const (
	// MaxChartSize is the most bytes that a chart may unpack to, with its sub-charts.
	MaxChartSize = 100 << 20
	// MaxChartFileSize is the most bytes that one file in a chart may have. It is Helm 3's own limit, and Helm 4 has none.
	MaxChartFileSize = 5 << 20
	// MaxChartFiles is the most files and folders that a chart may have, with its sub-charts.
	MaxChartFiles = 50_000
	// MaxChartDepth is how deeply sub-charts may nest.
	MaxChartDepth = 20
	// MaxIndexSize is the most bytes that a repository's index may have.
	MaxIndexSize = 256 << 20

	// maxCacheSize is the most bytes that the cache keeps.
	maxCacheSize = 1 << 30
	// maxCommitSize is the most bytes that git may fetch for one commit.
	maxCommitSize = 512 << 20
	// maxMetadataSize bounds a provenance file or an OCI manifest.
	maxMetadataSize = 4 << 20
)

// budget is what is left of the limits while one chart loads.
type budget struct {
	helm    engine.Version
	bytes   int64
	entries int
	depth   int
	aliases yamltext.Budget
}

func newBudget(helm engine.Version) *budget {
	return &budget{helm: helm, bytes: MaxChartSize, entries: MaxChartFiles, depth: MaxChartDepth}
}

// spend accounts for a file or folder before it is read.
func (b *budget) spend(name string, size int64) error {
	b.bytes -= size
	b.entries--
	switch {
	case size > MaxChartFileSize && b.helm != engine.Helm4:
		return fmt.Errorf("its file %q is %w (helmVersion 4 has no such limit)", name, tooLarge(MaxChartFileSize))
	case b.bytes < 0:
		return fmt.Errorf("unpacked, it is %w", tooLarge(MaxChartSize))
	case b.entries < 0:
		return fmt.Errorf("it has more than the limit of %d files", MaxChartFiles)
	}
	return nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("larger than the limit of %d MiB", limit>>20)
}

// readAtMost refuses without reading when the declared size, which is negative if unknown, is over the limit.
func readAtMost(from io.Reader, declared, limit int64) ([]byte, error) {
	if declared > limit {
		return nil, tooLarge(limit)
	}
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

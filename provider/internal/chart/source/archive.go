package source

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

var outsideChart = regexp.MustCompile(`^(/|\.\.|\.$|[a-zA-Z]:/)`)

func loadArchive(helm engine.Engine, archive io.Reader, room *budget) (*engine.Chart, error) {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, errors.New("it is not a chart archive (.tgz)")
	}
	var files []*engine.File
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return loadFiles(helm, files, room)
		}
		if err != nil {
			return nil, fmt.Errorf("its archive is damaged: %w", err)
		}
		if err := room.spend(header.Name, header.Size); err != nil {
			return nil, err
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		// An archive holds one folder, whose name doesn't matter. Those made on Windows may use backslashes.
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		if name = path.Clean(name); outsideChart.MatchString(name) {
			return nil, fmt.Errorf("its archive holds %q, which is outside the chart's folder", header.Name)
		}
		data := make([]byte, max(header.Size, 0))
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, fmt.Errorf("its archive is damaged: %w", err)
		}
		files = append(files, newFile(name, data))
	}
}

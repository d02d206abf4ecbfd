package source

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
)

// newFile drops a UTF-8 byte order mark and keeps everything else, as Helm does.
func newFile(name string, data []byte) *loader.BufferedFile {
	return &loader.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))}
}

// loadFiles gives Helm's loader one chart at a time. Left to find the sub-charts, it would give each nested archive
// a fresh size limit, and list them in a random order.
func loadFiles(files []*loader.BufferedFile, room *budget) (*loaded, error) {
	if room.depth < 0 {
		return nil, fmt.Errorf("sub-charts nest deeper than the limit of %d", MaxChartDepth)
	}
	room.depth--
	defer func() { room.depth++ }()

	var own []*loader.BufferedFile
	nested := map[string][]*loader.BufferedFile{}
	for _, file := range files {
		inCharts, isNested := strings.CutPrefix(file.Name, "charts/")
		if !isNested || path.Ext(file.Name) == ".prov" {
			own = append(own, file)
			continue
		}
		if entry, name, _ := strings.Cut(inCharts, "/"); strings.IndexAny(entry, "_.") != 0 {
			nested[entry] = append(nested[entry], &loader.BufferedFile{Name: name, Data: file.Data})
		}
	}
	chart, err := loader.LoadFiles(own)
	if err != nil {
		return nil, err
	}
	result := &loaded{chart: chart}
	for _, entry := range slices.Sorted(maps.Keys(nested)) {
		var subchart *loaded
		if path.Ext(entry) == ".tgz" {
			subchart, err = loadArchive(bytes.NewReader(nested[entry][0].Data), room)
		} else {
			subchart, err = loadFiles(nested[entry], room)
		}
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", entry, err)
		}
		result.subcharts = append(result.subcharts, subchart)
	}
	return result, nil
}

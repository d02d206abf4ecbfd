package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// newFile drops a UTF-8 byte order mark and keeps everything else, as Helm does.
func newFile(name string, data []byte) *engine.File {
	return &engine.File{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))}
}

// loadFiles gives Helm's loader one chart at a time. Left to find the sub-charts, it would give each nested archive
// a fresh size limit, and list them in a random order.
func loadFiles(helm engine.Engine, files []*engine.File, room *budget) (*engine.Chart, error) {
	if room.depth < 0 {
		return nil, fmt.Errorf("sub-charts nest deeper than the limit of %d", MaxChartDepth)
	}
	room.depth--
	defer func() { room.depth++ }()

	var own []*engine.File
	nested := map[string][]*engine.File{}
	for _, file := range files {
		inCharts, isNested := strings.CutPrefix(file.Name, "charts/")
		if !isNested || path.Ext(file.Name) == ".prov" {
			own = append(own, file)
			continue
		}
		if entry, name, _ := strings.Cut(inCharts, "/"); strings.IndexAny(entry, "_.") != 0 {
			nested[entry] = append(nested[entry], &engine.File{Name: name, Data: file.Data})
		}
	}
	chart, err := loadOwn(helm, own, &room.aliases)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Sorted(maps.Keys(nested)) {
		var subchart *engine.Chart
		if path.Ext(entry) == ".tgz" {
			subchart, err = loadArchive(helm, bytes.NewReader(nested[entry][0].Data), room)
		} else {
			subchart, err = loadFiles(helm, nested[entry], room)
		}
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", entry, err)
		}
		chart.Subcharts = append(chart.Subcharts, subchart)
	}
	return chart, nil
}

// parsedFiles are those that Helm's loader reads as YAML.
var parsedFiles = []string{"Chart.yaml", "Chart.lock", "values.yaml", "requirements.yaml", "requirements.lock"}

// loadOwn guards Helm's parser, which sets aliases no limit, and whose errors may quote a password.
func loadOwn(helm engine.Engine, files []*engine.File, aliases *yamltext.Budget) (*engine.Chart, error) {
	parsed := slices.DeleteFunc(slices.Clone(files), func(file *engine.File) bool { return !slices.Contains(parsedFiles, file.Name) })
	for _, file := range parsed {
		if err := aliases.Spend(string(file.Data)); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	chart, err := helm.Load(files)
	if err == nil {
		return chart, nil
	}
	for _, file := range parsed {
		if fault := yamltext.Check(file.Data); fault != nil {
			return nil, fmt.Errorf("cannot load %s: %w", file.Name, fault)
		}
	}
	return nil, err
}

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

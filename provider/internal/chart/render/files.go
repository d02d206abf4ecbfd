package render

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// packedFile is a chart's file on its way to a worker. A chart is rendered several times, and its files are most of
// what is sent, so a worker keeps those of its last chart.
type packedFile struct {
	Name string
	Data []byte
	// Kept, in place of Data, is the file's place among those, from 1.
	Kept int
	// Size stands for Data within a message.
	Size int
}

func packFiles(files []*engine.File) []packedFile {
	packed := make([]packedFile, len(files))
	for i, file := range files {
		packed[i] = packedFile{Name: file.Name, Data: file.Data}
	}
	return packed
}

func unpackFiles(packed []packedFile) []*engine.File {
	files := make([]*engine.File, len(packed))
	for i, file := range packed {
		files[i] = &engine.File{Name: file.Name, Data: file.Data}
	}
	return files
}

// withFiles returns the chart with each of its files edited, always in the same order.
func (p packedChart) withFiles(edit func(*packedFile)) packedChart {
	for _, files := range []*[]packedFile{&p.Templates, &p.Files} {
		*files = slices.Clone(*files)
		for i := range *files {
			edit(&(*files)[i])
		}
	}
	p.Subcharts = slices.Clone(p.Subcharts)
	for i, subchart := range p.Subcharts {
		p.Subcharts[i] = subchart.withFiles(edit)
	}
	return p
}

// sentFiles is the provider's note of what a worker keeps. The bytes of a file never change, so their address tells it.
type sentFiles map[span]int

type span struct {
	start  *byte
	length int
}

// shorten returns a chart as it is sent, and what the worker keeps after that.
func (sent sentFiles) shorten(chart packedChart) (packedChart, sentFiles) {
	next, place := sentFiles{}, 0
	return chart.withFiles(func(file *packedFile) {
		if place++; len(file.Data) == 0 {
			return
		}
		at := span{&file.Data[0], len(file.Data)}
		next[at] = place
		if file.Kept = sent[at]; file.Kept > 0 {
			file.Data = nil
		}
	}), next
}

// keptFiles is the worker's side of sentFiles.
type keptFiles [][]byte

// restore undoes shorten.
func (kept keptFiles) restore(chart packedChart) (packedChart, keptFiles) {
	var next keptFiles
	chart = chart.withFiles(func(file *packedFile) {
		if file.Kept > 0 {
			file.Data = kept[file.Kept-1]
		}
		next = append(next, file.Data)
	})
	return chart, next
}

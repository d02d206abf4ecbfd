package render

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"io"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// A template can tell an integer from a float, and null from an empty list. JSON loses the first and gob the second,
// so values travel to a worker as gob, with these in place of what that would lose.
type (
	null     bool
	nullMap  bool
	nullList bool
)

func registerTypes() {
	for _, value := range []any{null(true), nullMap(true), nullList(true), map[string]any{}, []any{}, map[string]string{}, json.Number("")} {
		gob.Register(value)
	}
}

func pack(values map[string]any) any {
	return tree.Copy(values, func(leaf any) any {
		switch leaf.(type) {
		case nil:
			return null(true)
		case map[string]any:
			return nullMap(true)
		case []any:
			return nullList(true)
		}
		return leaf
	})
}

func unpackMap(packed any) map[string]any {
	values, _ := tree.Copy(packed, func(leaf any) any {
		switch leaf.(type) {
		case null:
			return nil
		case nullMap:
			return map[string]any(nil)
		case nullList:
			return []any(nil)
		case map[string]any:
			return map[string]any{}
		case []any:
			return []any{}
		}
		return leaf
	}).(map[string]any)
	return values
}

// packedChart is what Helm's engine reads of a chart. The contents of its files follow the message that it is in, since gob
// would copy those megabytes several times.
type packedChart struct {
	Metadata         []byte
	Values           any
	Schema           []byte
	Templates, Files []packedFile
	Subcharts        []packedChart
}

type packedFile struct {
	Name string
	Size int
}

func packChart(ch *engine.Chart) (packedChart, error) {
	metadata, err := json.Marshal(ch.Metadata)
	if err != nil {
		return packedChart{}, err
	}
	packed := packedChart{Metadata: metadata, Values: pack(ch.Values), Schema: ch.Schema, Templates: packFiles(ch.Templates), Files: packFiles(ch.Files)}
	for _, sub := range ch.Subcharts {
		subchart, err := packChart(sub)
		if err != nil {
			return packedChart{}, err
		}
		packed.Subcharts = append(packed.Subcharts, subchart)
	}
	return packed, nil
}

func packFiles(files []*engine.File) (packed []packedFile) {
	for _, file := range files {
		packed = append(packed, packedFile{Name: file.Name, Size: len(file.Data)})
	}
	return packed
}

// sendContents writes the files of a chart in the order that unpack reads them.
func sendContents(to io.Writer, chart *engine.Chart) error {
	buffered := bufio.NewWriterSize(to, 64<<10)
	chart.Walk(func(ch *engine.Chart) {
		for _, file := range slices.Concat(ch.Templates, ch.Files) {
			_, _ = buffered.Write(file.Data) // Flush has the error.
		}
	})
	return buffered.Flush()
}

func (p packedChart) unpack(contents io.Reader) (_ *engine.Chart, err error) {
	ch := &engine.Chart{Values: unpackMap(p.Values), Schema: p.Schema}
	if ch.Templates, err = unpackFiles(p.Templates, contents); err != nil {
		return nil, err
	}
	if ch.Files, err = unpackFiles(p.Files, contents); err != nil {
		return nil, err
	}
	for _, packed := range p.Subcharts {
		sub, err := packed.unpack(contents)
		if err != nil {
			return nil, err
		}
		ch.Subcharts = append(ch.Subcharts, sub)
	}
	return ch, json.Unmarshal(p.Metadata, &ch.Metadata)
}

func unpackFiles(packed []packedFile, contents io.Reader) (files []*engine.File, err error) {
	for _, file := range packed {
		data := make([]byte, file.Size)
		if _, err := io.ReadFull(contents, data); err != nil {
			return nil, err
		}
		files = append(files, &engine.File{Name: file.Name, Data: data})
	}
	return files, nil
}

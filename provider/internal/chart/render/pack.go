package render

import (
	"encoding/gob"
	"encoding/json"
	"slices"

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

func pack(value any) any {
	switch v := value.(type) {
	case nil:
		return null(true)
	case map[string]any:
		if v == nil {
			return nullMap(true)
		}
		return convertMap(v, pack)
	case []any:
		if v == nil {
			return nullList(true)
		}
		return convertList(v, pack)
	}
	return value
}

func unpack(value any) any {
	switch v := value.(type) {
	case null:
		return nil
	case nullMap:
		return map[string]any(nil)
	case nullList:
		return []any(nil)
	case map[string]any:
		return convertMap(v, unpack)
	case []any:
		return convertList(v, unpack)
	}
	return value
}

func unpackMap(value any) map[string]any {
	entries, _ := unpack(value).(map[string]any)
	return entries
}

func convertMap(from map[string]any, convert func(any) any) map[string]any {
	to := make(map[string]any, len(from))
	for key, item := range from {
		to[key] = convert(item)
	}
	return to
}

func convertList(from []any, convert func(any) any) []any {
	to := make([]any, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}

// packedChart is what Helm's engine reads of a chart.
type packedChart struct {
	Metadata         []byte
	Values           any
	Schema           []byte
	Templates, Files []*engine.File
	Subcharts        []packedChart
}

func packChart(ch *engine.Chart) (packedChart, error) {
	metadata, err := json.Marshal(ch.Metadata)
	if err != nil {
		return packedChart{}, err
	}
	packed := packedChart{Metadata: metadata, Values: pack(ch.Values), Schema: ch.Schema, Templates: ch.Templates, Files: ch.Files}
	for _, sub := range ch.Subcharts {
		subchart, err := packChart(sub)
		if err != nil {
			return packedChart{}, err
		}
		packed.Subcharts = append(packed.Subcharts, subchart)
	}
	return packed, nil
}

func (p packedChart) unpack() (*engine.Chart, error) {
	ch := &engine.Chart{Values: unpackMap(p.Values), Schema: p.Schema, Templates: p.Templates, Files: p.Files}
	for _, file := range slices.Concat(ch.Templates, ch.Files) {
		// Gob turns an empty file into a nil one, and a template can tell them apart.
		if file.Data == nil {
			file.Data = []byte{}
		}
	}
	for _, packed := range p.Subcharts {
		sub, err := packed.unpack()
		if err != nil {
			return nil, err
		}
		ch.Subcharts = append(ch.Subcharts, sub)
	}
	return ch, json.Unmarshal(p.Metadata, &ch.Metadata)
}

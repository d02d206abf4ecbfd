package render

import (
	"encoding/gob"
	"encoding/json"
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

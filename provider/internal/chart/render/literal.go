package render

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/kustomize"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Kustomize returns what a kustomization builds, within the limits of a render.
func Kustomize(ctx context.Context, folder string, timeout time.Duration) ([]byte, error) {
	output, err := workers.run(ctx, &job{Kustomize: folder}, nil, timeout)
	if err != nil {
		return nil, err
	}
	return []byte(output.Files[folder]), nil
}

func build(folder string) *outcome {
	text, err := kustomize.Build(folder)
	if err != nil {
		return &outcome{Failure: err.Error()}
	}
	return &outcome{Files: map[string]string{folder: string(text)}}
}

// writeOut takes the place of the engine for a literal chart. Each of its files and each of its top-level values holds objects.
func writeOut(files []*engine.File, values map[string]any) *outcome {
	sources := map[string][]any{}
	for name, value := range values {
		sources[name] = []any{value}
	}
	for _, file := range files {
		var err error
		if sources[file.Name], err = object.ReadManifest(file.Data); err != nil {
			return &outcome{Unparsed: file.Name, Failure: err.Error()}
		}
	}
	o := &outcome{Files: map[string]string{}}
	for name, documents := range sources {
		texts, err := encodeAll(name, documents)
		if err != nil {
			return &outcome{Failure: err.Error()}
		}
		o.Files[name] = strings.Join(texts, "\n---\n")
	}
	return o
}

// encodeAll gives each object a document of its own, so that an item of a list can be a hook.
func encodeAll(source string, documents []any) (texts []string, err error) {
	for _, document := range documents {
		var found []string
		switch content := document.(type) {
		case []any:
			found, err = encodeAll(source, content)
		case map[string]any:
			found, err = encodeObjects(object.Document{Source: source, Content: content})
		default:
			err = fmt.Errorf("%s holds a text or a number where an object should be", source)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, found...)
	}
	return texts, nil
}

func encodeObjects(d object.Document) ([]string, error) {
	objects, err := d.Objects()
	texts := make([]string, len(objects))
	for i := 0; err == nil && i < len(objects); i++ {
		texts[i], err = object.Encode(objects[i].Object)
	}
	return texts, err
}

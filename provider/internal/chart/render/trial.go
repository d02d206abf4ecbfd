package render

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Parsed YAML can take a hundred times the room of its text, so only up to this size is it sure to fit MaxMemory.
const harmlessOutput = MaxMemory / 100

// tryParsing has a worker parse a long output first, since the provider's own memory can't be bounded.
func tryParsing(ctx context.Context, files map[string]string, timeout time.Duration) error {
	size := sizeOf(files)
	if size <= harmlessOutput {
		return nil
	}
	_, err := workers.run(ctx, &job{Trial: files}, nil, timeout)
	if errors.Is(err, errMemory) {
		return fmt.Errorf("%w: reading its %d MiB of YAML needs more than the limit of %d MiB of memory", ErrLimit, size>>20, MaxMemory>>20)
	}
	return err
}

// parseAndForget is the worker's side of tryParsing. The provider finds any fault in the YAML again.
func parseAndForget(files map[string]string) {
	var documents []object.Document
	for name, text := range files {
		documents = append(documents, object.Split(name, text)...)
	}
	_ = object.Decode(documents)
}

func sizeOf(files map[string]string) (size int) {
	for _, text := range files {
		size += len(text)
	}
	return size
}

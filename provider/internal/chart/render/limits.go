package render

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	// MaxObjects bounds one chart. The largest public charts have a few hundred.
	MaxObjects = 10_000
	// MaxOutput is the most bytes that a chart's templates, or its post-renderer, may write.
	MaxOutput = 32 << 20
	// MaxMemory is the most bytes that a chart's templates may hold while they run.
	MaxMemory = 512 << 20
	// MaxWorkers is the most processes that run templates for one provider. Half are kept for renders that others wait for.
	MaxWorkers = 12
	// MinTimeout keeps a timeout that was made short for the waits from failing a render on a busy machine.
	MinTimeout = 10 * time.Second
)

// ErrLimit marks a render that was stopped. Its text says nothing of the values, and another try would cost as much again.
var ErrLimit = errors.New("rendering was stopped")

const runawayHint = "look for an endless loop, or a tpl or include that calls itself"

// errMemory is the ErrLimit of a worker that passed MaxMemory.
var errMemory = fmt.Errorf("%w", ErrLimit)

func tooLong(who string) error {
	return fmt.Errorf("%w: %s wrote more than the limit of %d MiB", ErrLimit, who, MaxOutput>>20)
}

func tooMany(count int) error {
	return fmt.Errorf("the chart renders %d objects, and the limit is %d: split it into several charts", count, MaxObjects)
}

// within gives one step of a render its time.
func within(ctx context.Context, timeout time.Duration, who, hint string) (context.Context, context.CancelFunc) {
	timeout = max(timeout, MinTimeout)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w: %s did not finish in %s: %s, or raise `timeout`", ErrLimit, who, timeout, hint))
}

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

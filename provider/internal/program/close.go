package program

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

// The engine waits 5 seconds for a plugin that it is about to close.
const readingTime = 3 * time.Second

var errNoTime = errors.New("the cluster could not be read in the few seconds that Pulumi gives a plugin at the end of a preview")

// inTime doesn't wait for a read beyond the end of ctx. A credential plugin can't be interrupted.
func inTime[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Console shows the messages of the run's end, which belong to no call.
type Console interface {
	log.Sink
	// Error shows a failure that comes too late to fail the preview.
	Error(message string)
	// About returns the console for the warnings that belong in one release's report.
	About(Subject) Console
}

// Close reports what can be told only once the whole program has been seen, and ends this process's part in the run.
func Close(ctx context.Context, run *Run, console Console) {
	ctx = log.To(ctx, console, &redact.Set{})
	idle := !run.called.Load()

	var reports sync.WaitGroup
	reports.Go(func() { reportRaces(ctx, run, console) })
	reportRemovals(ctx, run, console, findRemovals(ctx, run, idle))
	reports.Wait()
	if err := closeReport(run, idle); err != nil {
		log.Warn(ctx, "%v", err)
	}
	run.Journal.Leave()
}

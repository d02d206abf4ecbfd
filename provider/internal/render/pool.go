package render

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/engine"
)

// pool keeps workers for the next render, since a start costs more than most charts do.
type pool struct {
	idle chan *worker
	// turn is held by the first render in line.
	turn  chan struct{}
	alive atomic.Int32
}

// Half the cores are enough, since reading and checking what a chart renders is more work than rendering it.
var workers = &pool{idle: make(chan *worker, min(max(runtime.GOMAXPROCS(0)/2, 1), 4)), turn: make(chan struct{}, 1)}

// Warm starts a worker for a render that is about to come, so that its start overlaps other work.
func Warm(ctx context.Context) {
	go func() {
		if workers.alive.Load() > 0 {
			return
		}
		// The render reports a failure.
		if w, err := workers.take(ctx); err == nil {
			workers.put(w)
		}
	}()
}

// take returns an idle worker or a new one. A full pool still grows by one each second that none comes back: a template
// may never end, and a lookup may itself wait for a dependency to be rendered.
func (p *pool) take(ctx context.Context) (*worker, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if len(p.idle) > 0 || int(p.alive.Load()) >= cap(p.idle) {
		select {
		case w := <-p.idle:
			return w, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(time.Second):
		}
	}
	w, err := startWorker()
	if err != nil {
		return nil, fmt.Errorf("starting a process for the templates: %w", err)
	}
	p.alive.Add(1)
	return w, nil
}

func (p *pool) put(w *worker) {
	w.waited = true
	select {
	case p.idle <- w:
	default:
		p.end(w)
	}
}

// end kills a worker, unless it has ended by itself, and returns how it went.
func (p *pool) end(w *worker) *os.ProcessState {
	w.kill()
	_ = w.command.Wait()
	p.alive.Add(-1)
	return w.command.ProcessState
}

// run has a worker carry out a job. The time spent in line doesn't count.
func (p *pool) run(ctx context.Context, j *job, lookups engine.Cluster, timeout time.Duration) (*outcome, error) {
	w, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	who, hint := j.doer()
	limited, cancel := within(ctx, timeout, who, hint)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	result, err := w.converse(limited, j, lookups)
	if spare() && err == nil {
		p.put(w)
		return result, result.err(who)
	}
	switch state := p.end(w); {
	case limited.Err() != nil:
		return nil, context.Cause(limited)
	case w.waited && errors.Is(err, errJobNotTaken):
		// It ended while it was idle, which says nothing about this chart.
		return p.run(ctx, j, lookups, timeout)
	case state.ExitCode() == outOfMemory:
		return nil, fmt.Errorf("%w: %s need more than the limit of %d MiB of memory: %s", errMemory, who, MaxMemory>>20, hint)
	default:
		return nil, fmt.Errorf("%w: %s' process ended (%s, %w), as when the machine can't give the memory that they ask for", ErrLimit, who, state, err)
	}
}

// worker is the provider's end of a worker process.
type worker struct {
	command *exec.Cmd
	orders  *bufio.Writer
	replies *bufio.Reader
	// waited is set once it has been idle in the pool.
	waited bool
	sent   sentFiles
}

var errJobNotTaken = errors.New("it did not take the chart")

func startWorker() (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Its standard error is dropped: Helm's log may quote a secret.
	command := exec.Command(program, workerArgument)
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{command: command, orders: bufio.NewWriterSize(stdin, wireBuffer), replies: bufio.NewReaderSize(stdout, wireBuffer)}, command.Start()
}

// kill fails only if the process has already ended.
func (w *worker) kill() { _ = w.command.Process.Kill() }

func (w *worker) converse(ctx context.Context, j *job, lookups engine.Cluster) (*outcome, error) {
	short := *j
	short.Chart, w.sent = w.sent.shorten(j.Chart)
	if err := (order{Job: &short}).write(w.orders); err != nil {
		return nil, fmt.Errorf("%w: %w", errJobNotTaken, err)
	}
	for {
		r, err := readReply(w.replies)
		if err != nil {
			return nil, err
		}
		if r.Query == nil {
			return r.Outcome, nil
		}
		if err := (order{Answer: r.Query.answer(ctx, lookups)}).write(w.orders); err != nil {
			return nil, err
		}
	}
}

package render

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// pool keeps workers for the next render, since a start costs more than most charts do.
type pool struct {
	idle chan *worker
	// Renders that others wait for have a line of their own, so that those others can't keep them from running.
	ordinary, awaited line
	alive             atomic.Int32
}

// line is a queue of renders, which may start workers until the pool has most.
type line struct {
	// turn is held by the first in line.
	turn chan struct{}
	most int32
}

func newPool(idle int, most int32) *pool {
	return &pool{
		idle:     make(chan *worker, idle),
		ordinary: line{make(chan struct{}, 1), most / 2}, awaited: line{make(chan struct{}, 1), most},
	}
}

// Half the cores are enough, since reading and checking what a chart renders is more work than rendering it.
var workers = newPool(min(max(runtime.GOMAXPROCS(0)/2, 1), 4), MaxWorkers)

type awaitedKey struct{}

// Awaited marks the renders of ctx as ones that another render's `lookup` may be waiting for.
func Awaited(ctx context.Context) context.Context { return context.WithValue(ctx, awaitedKey{}, true) }

// take returns an idle worker or a new one. Up to its line's limit, a full pool still grows by one each second that none
// comes back, since a template or a lookup may be slow.
func (p *pool) take(ctx context.Context) (*worker, error) {
	queue := p.ordinary
	if ctx.Value(awaitedKey{}) != nil {
		queue = p.awaited
	}
	select {
	case queue.turn <- struct{}{}:
		defer func() { <-queue.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for full := len(p.idle) > 0 || int(p.alive.Load()) >= cap(p.idle); full || !p.grow(queue.most); full = false {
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
		p.alive.Add(-1)
		return nil, fmt.Errorf("starting a process for the templates: %w", err)
	}
	return w, nil
}

// grow counts one more worker, unless there are that many already.
func (p *pool) grow(most int32) bool {
	alive := p.alive.Load()
	return alive < most && p.alive.CompareAndSwap(alive, alive+1)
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
	sent, err := w.pack(*j)
	if err != nil {
		p.put(w)
		return nil, err
	}
	who, hint := j.doer()
	limited, cancel := within(ctx, timeout, who, hint)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	result, err := w.converse(limited, sent, lookups)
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
	orders  io.Writer
	replies *bufio.Reader
	// waited is set once it has been idle in the pool.
	waited bool
	// chart is the one that it was last sent.
	chart *engine.Chart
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
	return &worker{command: command, orders: stdin, replies: bufio.NewReader(stdout)}, command.Start()
}

// kill fails only if the process has already ended.
func (w *worker) kill() { _ = w.command.Process.Kill() }

// pack returns a job as it is to be sent, which is without a chart that the worker has.
func (w *worker) pack(j job) (*job, error) {
	if j.chart == nil || j.chart == w.chart {
		return &j, nil
	}
	packed, err := packChart(j.chart)
	if err != nil {
		return nil, err
	}
	j.Chart = &packed
	w.chart = j.chart
	return &j, nil
}

func (w *worker) converse(ctx context.Context, j *job, lookups engine.Cluster) (*outcome, error) {
	err := send(w.orders, order{Job: j})
	if err == nil && j.Chart != nil {
		err = sendContents(w.orders, j.chart)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errJobNotTaken, err)
	}
	for {
		r, err := receive[reply](w.replies)
		if err != nil {
			return nil, err
		}
		if r.Query == nil {
			return r.Outcome, nil
		}
		if err := send(w.orders, order{Answer: r.Query.answer(ctx, lookups)}); err != nil {
			return nil, err
		}
	}
}

package render

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"
	"runtime/metrics"
	"time"

	"github.com/helmchain/pulumi-helmchain/internal/heap"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// Helm's engine takes no context, and a template can ask for any amount of memory. Only a process can be stopped, so
// templates run in workers: copies of this program, started with workerArgument, that talk on standard input and output.
const workerArgument = "--helmchain-render-worker"

// outOfMemory is the exit status of a worker that passed MaxMemory.
const outOfMemory = 3

// workerBudget is enough for the templates of the largest public charts.
const workerBudget = 44 << 20

// This is an init so that every program that can render, a test included, can also be its own worker.
func init() {
	registerTypes()
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		work()
	}
}

// work runs jobs, one at a time, and never returns.
func work() {
	// Garbage is collected well before it could count against MaxMemory.
	heap.Pace(workerBudget, MaxMemory*3/4)
	orders := make(chan order)
	go readOrders(orders)
	// Whatever a library prints must not end up among the replies.
	replies := os.Stdout
	os.Stdout = os.Stderr
	tell := func(r reply) {
		if send(replies, r) != nil {
			os.Exit(1)
		}
	}
	lookups := relay{ask: func(q query) *answer {
		tell(reply{Query: &q})
		return (<-orders).Answer
	}}
	for {
		j := (<-orders).Job
		done := make(chan struct{})
		go watchMemory(done)
		result := j.run(lookups)
		close(done)
		// On a busy machine the watcher may not have had its turn.
		checkMemory()
		if result.size() > MaxOutput {
			result = &outcome{TooLong: true}
		}
		tell(reply{Outcome: result})
	}
}

// readOrders goes on reading while a job runs, so that a worker ends with its provider however that dies.
func readOrders(orders chan<- order) {
	stdin := bufio.NewReader(os.Stdin)
	// The last chart is kept, since probes follow their render.
	var chart *engine.Chart
	for {
		next, err := receive[order](stdin)
		if j := next.Job; j != nil && err == nil {
			if j.Chart != nil {
				chart, err = j.Chart.unpack(stdin)
			}
			j.chart = chart
		}
		if err != nil {
			os.Exit(0)
		}
		orders <- next
	}
}

// watchMemory ends the process once it holds too much.
func watchMemory(done <-chan struct{}) {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			checkMemory()
		}
	}
}

// checkMemory counts a large block from when it is reserved, before it is filled.
func checkMemory() {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	if samples[0].Value.Uint64()-samples[1].Value.Uint64()-samples[2].Value.Uint64() > MaxMemory {
		os.Exit(outOfMemory)
	}
}

// order is a message to a worker, and reply one from it. Each has one of its fields set.
type (
	order struct {
		Job    *job
		Answer *answer
	}
	reply struct {
		Query   *query
		Outcome *outcome
	}
)

// send gives each message an encoder of its own, since one holds on to a buffer as large as its largest message.
func send[M order | reply](to io.Writer, message M) error { return gob.NewEncoder(to).Encode(message) }

// receive takes a buffered reader, or gob would read ahead into a buffer that is then lost.
func receive[M order | reply](from *bufio.Reader) (message M, err error) {
	err = gob.NewDecoder(from).Decode(&message)
	return message, err
}

package render

import (
	"bufio"
	"os"
	"runtime/metrics"
	"time"
)

// Helm's engine takes no context, and a template can ask for any amount of memory. Only a process can be stopped, so
// templates run in workers: copies of this program, started with workerArgument, that talk on standard input and output.
const workerArgument = "--helmchain-render-worker"

// outOfMemory is the exit status of a worker that passed MaxMemory.
const outOfMemory = 3

// This is an init so that every program that can render, a test included, can also be its own worker.
func init() {
	registerTypes()
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		work()
	}
}

// work runs jobs, one at a time, and never returns.
func work() {
	workerPace.Keep()
	orders := make(chan order)
	go receive(orders)
	// Whatever a library prints must not end up among the replies.
	replies := bufio.NewWriterSize(os.Stdout, wireBuffer)
	os.Stdout = os.Stderr
	send := func(r reply) {
		if r.write(replies) != nil {
			os.Exit(1)
		}
	}
	lookups := relay{ask: func(q query) *answer {
		send(reply{Query: &q})
		return (<-orders).Answer
	}}
	var kept keptFiles
	for {
		j := (<-orders).Job
		j.Chart, kept = kept.restore(j.Chart)
		done := make(chan struct{})
		go watchMemory(done)
		result := j.run(lookups)
		close(done)
		// On a busy machine the watcher may not have had its turn.
		checkMemory()
		if result.size() > MaxOutput {
			result = &outcome{TooLong: true}
		}
		send(reply{Outcome: result})
	}
}

// receive goes on reading while a job runs, so that a worker ends with its provider however that dies.
func receive(orders chan<- order) {
	stdin := bufio.NewReaderSize(os.Stdin, wireBuffer)
	for {
		next, err := readOrder(stdin)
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

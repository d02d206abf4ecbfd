// Command pulumi-resource-helmchain is the plugin that the Pulumi CLI starts.
package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/helmchain/pulumi-helmchain/internal/heap"
	"github.com/helmchain/pulumi-helmchain/provider"
)

// memoryBudget is enough for a preview of the largest public charts.
const memoryBudget = 96 << 20

func main() {
	heap.Pace(memoryBudget, math.MaxInt64)
	// Helm and client-go log to standard error, which Pulumi shows, and what they log may quote a secret.
	log.SetOutput(io.Discard)
	klog.SetLogger(logr.Discard())
	// After the CLI is killed, the plugin still has to record the failure and release its locks.
	// The signal is caught, since a post-renderer would inherit an ignored one, and its pipelines would never end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	if err := provider.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

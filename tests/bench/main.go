// Command bench times whole commands on new clusters, beside Helm, helmfile and pulumi-kubernetes, and prints Markdown
// tables. With -scale it measures generated charts at two sizes, and with -features each feature.
// See docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// options are the flags. An empty list or zero runs stand for the mode's default.
type options struct {
	scale, features, details                  bool
	runs                                      int
	patience                                  time.Duration
	workloads, contestants, steps, languages  []string
	charts, depth, objects, resources, factor int
}

func main() {
	var o options
	list := func(name, usage string, into *[]string) {
		flag.Func(name, usage, func(text string) error {
			*into = strings.Split(text, ",")
			return nil
		})
	}
	flag.BoolVar(&o.scale, "scale", false, "measure growth with size")
	flag.BoolVar(&o.features, "features", false, "time each feature from each language, at two sizes")
	flag.BoolVar(&o.details, "details", false, "also print each step's range of times, CPU times, memory and API requests")
	flag.IntVar(&o.runs, "runs", 0, "runs to take the median of (default 3; with -scale or -features 1, but 5 for watching)")
	flag.DurationVar(&o.patience, "patience", 15*time.Second, "how long each step waits for the machine to be idle")
	list("workloads", "some of `monitoring,platform,distant` or any chart of the index; with -scale, some of chains,objects,watching; "+
		"with -features, some of "+strings.Join(featureNames(), ","), &o.workloads)
	list("contestants", "some of `"+strings.Join(contestantNames(), ",")+"` (default those that a target names)", &o.contestants)
	list("steps", "some of `"+strings.Join(allSteps, ",")+"`; those that they need run too", &o.steps)
	list("languages", "with -features, some of `"+strings.Join(runtimes(), ",")+"`", &o.languages)
	flag.IntVar(&o.charts, "charts", 100, "with -scale, the charts in the small case of chains")
	flag.IntVar(&o.depth, "depth", 10, "with -scale, the charts in each chain; 1 makes a fan")
	flag.IntVar(&o.resources, "resources", 1000, "with -scale, the other resources in watching")
	flag.IntVar(&o.objects, "objects", 150, "with -scale, the objects in the small chart, in tens")
	flag.IntVar(&o.factor, "factor", 10, "with -scale or -features, how many times larger the large cases are")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("%q is not a flag", flag.Arg(0))
	case o.runs < 0:
		return errors.New("-runs can't be negative")
	}
	if err := errors.Join(oneOf("step", o.steps, allSteps), oneOf("contestant", o.contestants, contestantNames())); err != nil {
		return err
	}
	if o.features {
		return timeFeatures(ctx, o)
	}
	if o.scale {
		return scale(ctx, o)
	}
	return compare(ctx, o)
}

func oneOf(what string, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q: choose from %s", what, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// orElse returns the choice that a flag made, or the default if it made none.
func orElse(chosen, usual []string) []string {
	if len(chosen) == 0 {
		return usual
	}
	return chosen
}

package ready

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	// lineInterval also holds back the first line, since most waits end at once.
	lineInterval = 300 * time.Millisecond
	logInterval  = time.Second
	// inspections is how many targets are inspected at a time. They take turns, so a large chart costs no more.
	inspections = 4
	// Each inspection of a target comes twice as late in the wait as the last, up to longestPause after that.
	longestPause = 10 * time.Second
)

// progress tells the user what a wait is waiting for.
type progress struct {
	Wait
	board     *board
	inspector *inspector
	// showsLog says that the wait is for one Job or Pod, whose last log line is shown.
	showsLog bool
	start    time.Time

	mu    sync.Mutex
	notes map[object.Key]note
	// told has the causes that have had their message.
	told map[cause]bool
}

// note is the result of a target's last inspection.
type note struct {
	// next is when another is due.
	next     time.Time
	severity severity
	holdup   string
	lastLine string
}

type cause struct {
	key  object.Key
	name string
}

// report keeps the progress line up to date until ctx ends.
func (w Wait) report(ctx context.Context, b *board) {
	p := &progress{
		Wait: w, board: b, inspector: &inspector{cluster: w.Cluster}, showsLog: len(b.trailed) == 1 && len(b.groups) == 0,
		start: time.Now(), notes: map[object.Key]note{}, told: map[cause]bool{},
	}
	var inspecting sync.WaitGroup
	defer inspecting.Wait()
	if w.Goal != "gone" {
		inspecting.Go(func() { p.keepInspecting(ctx) })
	}
	for shown := ""; kube.Sleep(ctx, lineInterval) == nil; {
		if line := p.line(); line != shown && line != "" {
			shown = line
			log.Status(ctx, "%s", line)
		}
	}
}

func (p *progress) line() string {
	open := p.board.open()
	keys := slices.SortedFunc(maps.Keys(open), object.Compare)
	if len(keys) == 0 {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	worst := slices.MaxFunc(keys, func(a, b object.Key) int { return cmp.Compare(p.notes[a].severity, p.notes[b].severity) })
	n := p.notes[worst]
	if len(keys) == 1 {
		reason := open[worst].status.Reason
		// A Deployment's own status may already quote its controller.
		if strings.HasSuffix(n.holdup, reason) {
			n.holdup = ""
		}
		return sentence(fmt.Sprintf("%s: waiting for %s (%s)", p.Stage, worst, reason), n.holdup, n.lastLine)
	}
	line := fmt.Sprintf("%s: waiting for %s", p.Stage, log.Some(keys, 2))
	if p.Goal == "gone" {
		// Deletions are not inspected, since their verdicts already have the cause.
		n.holdup = open[worst].status.Reason
	}
	if n.holdup != "" {
		line += fmt.Sprintf("; %s: %s", worst, n.holdup)
	}
	return line
}

func (p *progress) keepInspecting(ctx context.Context) {
	for kube.Sleep(ctx, p.pause()) == nil {
		open := p.board.open()
		_ = kube.Each(ctx, p.due(open), func(_ int, key object.Key) error {
			p.inspect(ctx, key, open[key])
			return nil
		})
	}
}

// pause is the time until the next turn. A pod needs a moment before it has anything to complain of.
func (p *progress) pause() time.Duration {
	if p.showsLog {
		return logInterval
	}
	return max(2*time.Second, kube.Pace(time.Since(p.start)))
}

// due returns the open targets whose inspection is most overdue, and forgets the notes on those that are done.
func (p *progress) due(open map[object.Key]observation) (keys []object.Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.notes, func(key object.Key, _ note) bool { return open[key].live == nil })
	for key, seen := range open {
		// The events of a cluster-scoped object would have to be looked for in every namespace.
		canInspect := seen.live != nil && key.Namespace != ""
		if canInspect && !p.notes[key].next.After(time.Now()) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b object.Key) int {
		return cmp.Or(p.notes[a].next.Compare(p.notes[b].next), object.Compare(a, b))
	})
	return keys[:min(len(keys), inspections)]
}

func (p *progress) inspect(ctx context.Context, key object.Key, seen observation) {
	n := note{next: time.Now()}
	if !p.showsLog {
		n.next = n.next.Add(min(time.Since(p.start), longestPause))
	}
	f := p.inspector.inspect(ctx, seen)
	n.severity = f.severity
	if f.severity > working {
		n.holdup = p.inspector.describe(ctx, f)
	}
	if logs := f.logs(); p.showsLog && len(logs) > 0 {
		n.lastLine = lastLine(p.inspector.logOf(ctx, logs[len(logs)-1]))
	}
	if ctx.Err() != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	n.lastLine = cmp.Or(n.lastLine, p.notes[key].lastLine)
	p.notes[key] = n
	if c := (cause{key, f.cause}); p.isAlarming(f.severity) && !p.told[c] {
		p.told[c] = true
		log.Info(ctx, "%s is not %s yet: %s", key, p.Goal, n.holdup)
	}
}

// isAlarming reports a holdup that is worth a message that stays, since not every display shows the progress line.
// A healthy pod may wait minutes for a new node or for its own startup, which matters only once time runs short.
func (p *progress) isAlarming(s severity) bool {
	return s == broken || s == delayed && time.Since(p.start) >= p.Timeout/2
}

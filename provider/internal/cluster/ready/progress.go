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
	// patience is how long a complaint that a healthy pod may have must last before it is worth a message of its own.
	patience = 10 * time.Second
)

// progress tells the user what a wait is waiting for.
type progress struct {
	Wait
	board     *board
	inspector *inspector
	// showsLog says that the wait is for one Job or Pod, whose last log line is shown.
	showsLog bool

	mu    sync.Mutex
	notes map[object.Key]note
	// causes has when each was first seen, and told those that have had their message.
	causes map[cause]time.Time
	told   map[cause]bool
}

// note is the result of a target's last inspection.
type note struct {
	at       time.Time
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
		Wait: w, board: b, inspector: &inspector{cluster: w.Cluster}, showsLog: len(b.trailed) == 1 && len(b.followers) == 0,
		notes: map[object.Key]note{}, causes: map[cause]time.Time{}, told: map[cause]bool{},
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
	start := time.Now()
	for delay := logInterval; kube.Sleep(ctx, delay) == nil; {
		open := p.board.open()
		_ = kube.Each(ctx, p.due(open), func(_ int, key object.Key) error {
			p.inspect(ctx, key, open[key])
			return nil
		})
		if !p.showsLog {
			delay = kube.Pace(time.Since(start))
		}
	}
}

// due returns the open targets that have gone longest without an inspection, and forgets the notes on those that are done.
func (p *progress) due(open map[object.Key]observation) (keys []object.Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.notes, func(key object.Key, _ note) bool { return open[key].live == nil })
	for key, seen := range open {
		// The events of a cluster-scoped object would have to be looked for in every namespace.
		if seen.live != nil && key.Namespace != "" {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b object.Key) int { return cmp.Or(p.notes[a].at.Compare(p.notes[b].at), object.Compare(a, b)) })
	return keys[:min(len(keys), inspections)]
}

func (p *progress) inspect(ctx context.Context, key object.Key, seen observation) {
	f := p.inspector.inspect(ctx, seen)
	n := note{at: time.Now(), severity: f.severity}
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
	if p.isNews(cause{key, f.cause}, f.severity) {
		log.Info(ctx, "%s is not %s yet: %s", key, p.Goal, n.holdup)
	}
}

// isNews reports, once, a cause that is worth a message that stays. Not every display shows the progress line.
func (p *progress) isNews(c cause, s severity) bool {
	if s < delayed || p.told[c] {
		return false
	}
	if p.causes[c].IsZero() {
		p.causes[c] = time.Now()
	}
	p.told[c] = s == broken || time.Since(p.causes[c]) >= patience
	return p.told[c]
}

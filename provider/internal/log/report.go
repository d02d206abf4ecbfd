// Package log carries an operation's messages to the user, through its context.
package log

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// Sink shows messages. A status replaces the one before it.
type Sink interface {
	InfoStatus(message string)
	Info(message string)
	Warning(message string)
	// Show is Info for lines that have colours.
	Show(lines []Line)
}

// Tone is what the colour of a line says.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Heading
	Alarm
	Addition
	Alteration
	Removal
)

// Line is one line of a message.
type Line struct {
	Tone Tone
	Text string
}

type reporter struct {
	sink    Sink
	secrets *redact.Set
	warned  sync.Map
}

type contextKey struct{}

// To sends the messages of ctx to sink, with secrets removed.
func To(ctx context.Context, sink Sink, secrets *redact.Set) context.Context {
	return context.WithValue(ctx, contextKey{}, &reporter{sink: sink, secrets: secrets})
}

// Muted drops the messages of ctx, and still collects its secrets.
func Muted(ctx context.Context) context.Context { return To(ctx, nil, Secrets(ctx)) }

func from(ctx context.Context) *reporter {
	if r, ok := ctx.Value(contextKey{}).(*reporter); ok {
		return r
	}
	return &reporter{secrets: &redact.Set{}}
}

// Secrets returns the texts that messages of ctx must not show. Callers add those that they find.
func Secrets(ctx context.Context) *redact.Set { return from(ctx).secrets }

// Clean makes a text fit to hand to Pulumi: it has no secrets, no Secret's data, and nothing that a terminal would obey.
// Every message and every error passes it, so a caller may quote the cluster or a library as it is.
func Clean(ctx context.Context, text string) string {
	return textfile.Inert(Secrets(ctx).Clean(text))
}

// longestQuote is the most bytes that a message takes from a chart or a program.
const longestQuote = 4 << 10

// Shortened leaves out the middle of a long text. Secrets are masked first, since half of one would not be found.
func Shortened(ctx context.Context, text string) string {
	if len(text) <= longestQuote {
		return text
	}
	if text = Clean(ctx, text); len(text) <= longestQuote {
		return text
	}
	start, end := text[:longestQuote/2], text[len(text)-longestQuote/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s ... (%d bytes left out) ... %s", start, len(text)-longestQuote, end), "")
}

// Status sets the progress line.
func Status(ctx context.Context, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	send(ctx, func(sink Sink) { sink.InfoStatus(Clean(ctx, text)) })
}

// Info adds a message that stays in the output.
func Info(ctx context.Context, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	send(ctx, func(sink Sink) { sink.Info(Clean(ctx, text)) })
}

// Show adds a review in colours. That has masked each of its texts and values by what it is.
func Show(ctx context.Context, lines []Line) {
	send(ctx, func(sink Sink) {
		clean := make([]Line, len(lines))
		for i, line := range lines {
			clean[i] = Line{line.Tone, textfile.Inert(Secrets(ctx).CleanName(line.Text))}
		}
		sink.Show(clean)
	})
}

// Warn adds a warning, once per operation however often it is raised.
func Warn(ctx context.Context, format string, args ...any) {
	r := from(ctx)
	clean := Clean(ctx, fmt.Sprintf(format, args...))
	if _, repeated := r.warned.LoadOrStore(clean, true); !repeated && r.sink != nil {
		r.sink.Warning(clean)
	}
}

func send(ctx context.Context, deliver func(Sink)) {
	if sink := from(ctx).sink; sink != nil {
		deliver(sink)
	}
}

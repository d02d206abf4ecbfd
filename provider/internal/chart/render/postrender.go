package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/command"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// PostRenderer is a program that reads a manifest and writes the one to use. No shell is involved.
type PostRenderer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`

	passage *Passage
}

// Recording returns a post-renderer that notes its last run in passage. It is nil if p is.
func (p *PostRenderer) Recording(passage *Passage) *PostRenderer {
	if p == nil {
		return nil
	}
	return &PostRenderer{Command: p.Command, Args: p.Args, passage: passage}
}

// PostRenderError is a post-renderer that failed.
type PostRenderError struct {
	Command, Stderr string
	Err             error
}

func (e *PostRenderError) Error() string { return fmt.Sprintf("%s: %v: %s", e.Site(), e.Err, e.Stderr) }

func (e *PostRenderError) Unwrap() error { return e.Err }

// Site is the start of the message, which quotes nothing of the manifest.
func (e *PostRenderError) Site() string { return "post-renderer " + e.Command }

// within binds the post-renderer, if there is one, to the limits of a render.
func (p *PostRenderer) within(ctx context.Context, timeout time.Duration) engine.PostRender {
	if p == nil {
		return nil
	}
	return func(stream string) (string, error) {
		stream, err := p.run(ctx, stream, timeout)
		if err != nil {
			return "", err
		}
		return stream, tryParsing(ctx, map[string]string{"manifest": stream}, timeout)
	}
}

// turns holds a channel with one place for each command. Scripts often pass the manifest through a file of a fixed name,
// so two runs at once could each get the other's.
var turns sync.Map

// run filters a manifest. The time spent in line doesn't count.
func (p *PostRenderer) run(ctx context.Context, manifest string, timeout time.Duration) (string, error) {
	entry, _ := turns.LoadOrStore(p.Command, make(chan struct{}, 1))
	turn := entry.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	who := "post-renderer " + p.Command
	ctx, cancel := within(ctx, timeout, who, "see what it waits for")
	defer cancel()
	written, err := command.Command{Path: p.Command, Args: p.Args, Stdin: strings.NewReader(manifest), MaxOutput: MaxOutput}.Output(ctx)
	output := string(written)
	var failure *command.Failure
	switch {
	case errors.Is(err, command.ErrTooMuchOutput):
		return "", tooLong(who)
	case errors.As(err, &failure):
		return "", &PostRenderError{Command: p.Command, Err: failure.Err, Stderr: failure.Stderr}
	case err != nil:
		return "", err
	case strings.TrimSpace(output) == "" && strings.TrimSpace(manifest) != "":
		// Taken at its word, an empty answer would prune the whole release.
		return "", fmt.Errorf("%s wrote nothing: it must write the manifest to its standard output", who)
	}
	if p.passage != nil {
		*p.passage = Passage{In: manifest, Out: output}
	}
	return output, nil
}

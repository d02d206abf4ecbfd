package render

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// PostRenderer is a program that reads a manifest and writes the one to use. No shell is involved.
type PostRenderer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// run filters a manifest.
func (p PostRenderer) run(ctx context.Context, manifest string, timeout time.Duration) (string, error) {
	who := "post-renderer " + p.Command
	ctx, cancel := within(ctx, timeout, who, "see what it waits for")
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	overflow := func() { stop(tooLong(who)) }
	stdout, stderr := &boundedText{overflow: overflow}, &boundedText{overflow: overflow}
	command := exec.CommandContext(ctx, p.Command, p.Args...) //nolint:gosec // Running the user's program is the feature.
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(manifest), stdout, stderr
	command.WaitDelay = time.Second
	cancelWithChildren(command)
	err := command.Run()
	output := stdout.text.String()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", fmt.Errorf("%s: %w: %s", who, err, strings.TrimSpace(stderr.text.String()))
	case strings.TrimSpace(output) == "" && strings.TrimSpace(manifest) != "":
		// Taken at its word, an empty answer would prune the whole release.
		return "", fmt.Errorf("%s wrote nothing: it must write the manifest to its standard output", who)
	}
	return output, nil
}

// boundedText collects up to MaxOutput bytes, and calls overflow if it is given more.
type boundedText struct {
	text     strings.Builder
	overflow func()
}

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > MaxOutput {
		b.overflow()
		return 0, ErrLimit
	}
	return b.text.Write(data)
}

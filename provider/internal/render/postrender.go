package render

import (
	"bytes"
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

// Run filters a manifest.
func (p PostRenderer) Run(ctx context.Context, manifest string) (string, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, p.Command, p.Args...) //nolint:gosec // Running the user's program is the feature.
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(manifest), &stdout, &stderr
	command.WaitDelay = time.Second
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("post-renderer %s: %w: %s", p.Command, err, strings.TrimSpace(stderr.String()))
	}
	// Taken at its word, an empty answer would prune the whole release.
	if strings.TrimSpace(stdout.String()) == "" && strings.TrimSpace(manifest) != "" {
		return "", fmt.Errorf("post-renderer %s wrote nothing: it must write the manifest to its standard output", p.Command)
	}
	return stdout.String(), nil
}

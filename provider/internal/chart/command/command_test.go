//go:build unix

package command

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withPipe returns a script, and the path of the named pipe that it has as $0.
func withPipe(t *testing.T, script string) (Command, string) {
	t.Helper()
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	return Command{Path: "sh", Args: []string{"-c", script, pipe}, MaxOutput: 100}, pipe
}

func TestTheEndOfTheContextKillsTheChildrenToo(t *testing.T) {
	script, pipe := withPipe(t, `sleep 3600 > "$0" & wait`)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := script.Output(ctx)
		done <- err
	}()
	fromChild, err := os.Open(pipe)
	require.NoError(t, err)
	defer fromChild.Close()
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	_, err = io.ReadAll(fromChild) // This ends only with the child.
	require.NoError(t, err)
}

func TestAnAgentThatIsLeftRunningIsNoFailure(t *testing.T) {
	script, pipe := withPipe(t, `cat "$0" > /dev/null & echo done`)
	output, err := script.Output(t.Context())
	require.NoError(t, os.WriteFile(pipe, nil, 0o600))
	require.NoError(t, err)
	assert.Equal(t, "done\n", string(output))
}

func TestAFailureIsDescribedByItsLastWordsWithoutSecrets(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "from-the-environment")
	t.Setenv("AWS_PROFILE", "the-profile")
	describe := func(stderr string) string {
		return (&Failure{Err: errors.New("failed"), Stderr: stderr}).Describe("was-given")
	}
	for stderr, want := range map[string]string{
		"": "failed",
		"was-given from-the-environment the-profile":       "failed: [secret] [secret] the-profile",
		`GET "https://me:pw@host/file?Signature=abc": 403`: `failed: GET "https://host/file": 403`,
		"not\xff text": "failed: not text",
	} {
		assert.Equal(t, want, describe(stderr))
	}
	long := describe(strings.Repeat("noise was-given ", 10_000) + "the reason")
	assert.Less(t, len(long), maxDescribed+20)
	assert.Regexp(t, `^failed: \.\.\.( noise| \[secret\])+ the reason$`, long)
}

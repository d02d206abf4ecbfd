//go:build race

package stack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// TestMain lets this program, which has the race detector, stand in for the plugin.
func TestMain(m *testing.M) {
	role := os.Getenv("PLUGIN")
	if role == "" {
		os.Exit(m.Run())
	}
	var count int
	var writer sync.WaitGroup
	writer.Go(func() { count++ })
	if role != "racy" {
		writer.Wait()
	}
	count++
	writer.Wait()
}

// verdict notes how a test would have failed.
type verdict struct {
	testing.TB
	failure string
}

func (v *verdict) Errorf(format string, args ...any) { v.failure += fmt.Sprintf(format, args...) }

func TestARaceInThePluginFailsItsTest(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(dir, "pulumi-resource-helmchain")))
	t.Setenv("HELMCHAIN_RACE_PLUGIN_DIR", dir)
	for role, want := range map[string]string{"sound": "^$", "racy": "WARNING: DATA RACE"} {
		v := &verdict{}
		t.Run(role, func(t *testing.T) {
			v.TB = t
			s := stack.New(v, nil, stack.Options{NoProvider: true})
			s.DetectRaces()
			s.Env("PLUGIN", role)
			s.Resources(stack.Chart("app", "chart: ./app"))
			// It is no real plugin, so the preview fails either way.
			s.Fails("preview")
		})
		assert.Regexp(t, want, v.failure, role)
	}
}

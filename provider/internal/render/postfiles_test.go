package render

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPostRenderersDigestCoversItsScriptAndWhatItsArgumentsName(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	}
	for name, c := range map[string]struct {
		program    PostRenderer
		path, text string
		counts     bool
	}{
		"script":           {PostRenderer{Command: "./a.sh"}, "a.sh", "#!/bin/sh\n", true},
		"compiled program": {PostRenderer{Command: "./tool"}, "tool", "\x7fELF\x00", false},
		"argument":         {PostRenderer{Command: "sh", Args: []string{"b.sh"}}, "b.sh", "cat", true},
		"option":           {PostRenderer{Command: "sed", Args: []string{"--file=c.sed"}}, "c.sed", "s/a/b/", true},
		"folder":           {PostRenderer{Command: "sh", Args: []string{"overlay"}}, "overlay/deep/patch.yaml", "a: ", true},
		"hidden folder":    {PostRenderer{Command: "sh", Args: []string{"."}}, ".git/HEAD", "a", false},
		"unnamed file":     {PostRenderer{Command: "sh", Args: []string{"", "-", "b.sh"}}, "d.sh", "cat", false},
	} {
		write(c.path, c.text)
		before := c.program.Digest()
		write(c.path, c.text)
		assert.Equal(t, before, c.program.Digest(), name)
		write(c.path, c.text+"edited")
		assert.Equal(t, c.counts, before != c.program.Digest(), name)
	}
}

package layers

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The report has every warning only as long as nothing else writes to the engine's log.
func TestOnlyFilesThatTellTheReportReachTheEnginesLog(t *testing.T) {
	t.Parallel()
	logs := regexp.MustCompile(`GetLogger\(|LogSeverity_|diag\.Warning`)
	root := os.DirFS(checkout)
	var logging []string
	require.NoError(t, fs.WalkDir(root, "provider", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(root, path)
		if logs.Match(text) {
			logging = append(logging, path)
		}
		return err
	}))
	assert.Equal(t, []string{"provider/component/construct.go", "provider/display.go"}, logging, "give a warning with log.Warn")
}

package stack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
)

// raceLog starts the name of each file that a program built with -race reports to. Pulumi ignores a plugin's exit code,
// and nothing reads what a render worker prints.
const raceLog = "race"

// Races returns what the race detector has reported in any process that the workspace has run.
func (w *Workspace) Races() error {
	reports, err := filepath.Glob(w.path(raceLog + ".*"))
	if err != nil || len(reports) == 0 {
		return err
	}
	report, err := os.ReadFile(reports[0])
	return errors.Join(fmt.Errorf("the race detector reported:\n%s", report), err)
}

// DetectRaces makes later commands run the plugin that was built with -race, which is several times slower.
// That is the one in HELMCHAIN_RACE_PLUGIN_DIR. Where that is not set, as after `make RACE=`, nothing changes.
func (s *Stack) DetectRaces() {
	s.t.Helper()
	if dir := os.Getenv("HELMCHAIN_RACE_PLUGIN_DIR"); dir != "" {
		program, err := providerIn(dir)
		require.NoError(s.t, err)
		require.NoError(s.t, s.installProvider(program))
	}
}

package stack

import (
	"encoding/json"
	"regexp"

	"github.com/stretchr/testify/require"
)

// AllowDataLoss replaces the stack's permissions to delete data.
func (s *Stack) AllowDataLoss(permissions ...string) {
	s.t.Helper()
	list, err := json.Marshal(append([]string{}, permissions...))
	require.NoError(s.t, err)
	s.Config("helmchain:allowDataLoss", string(list))
}

var printedCommand = regexp.MustCompile(`pulumi config set .*`)

// Remedy returns the longest command that refusals in a command's output have printed, or "".
func Remedy(output string) (longest string) {
	for _, command := range printedCommand.FindAllString(output, -1) {
		if len(command) > len(longest) {
			longest = command
		}
	}
	return longest
}

// Follow pastes the command that a refusal has printed into a shell.
func (s *Stack) Follow(refusal string) {
	s.t.Helper()
	require.NotEmpty(s.t, Remedy(refusal), refusal)
	s.StartProgram("/bin/sh", "-c", Remedy(refusal)).Succeeds()
}

package values

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPathEndsWhereItsKeysAreNoLongerPublic(t *testing.T) {
	t.Parallel()
	now := map[string]any{"auth": map[string]any{"users": nil, "a.b": 1}}
	before := map[string]any{"gone": true, "auth": map[string]any{"mode": "x"}}
	for path, want := range map[string]string{
		"auth.users": "auth.users", "auth.users.alice": "auth.users.[secret]", "auth.usersAlice": "auth.[secret]",
		`auth.a\.b`: `auth.a\.b`, "auth.mode": "auth.mode", "gone": "gone", "alice.role": "[secret]",
	} {
		assert.Equal(t, []string{want}, Public([]string{path}, now, before))
	}
	assert.Equal(t, []string{"[secret]"}, Public([]string{"alice", "bob"}, now))
}

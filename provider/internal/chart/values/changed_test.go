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

func TestDroppedNamesTheOutermostKeysThatGo(t *testing.T) {
	t.Parallel()
	type m = map[string]any
	before := m{"image": m{"tag": "1", "pullPolicy": "Always"}, "users": m{"ann": "x"}, "auth": m{"password": "x"}, "replicas": 2, "hosts": []any{"a", "b"}}
	after := m{"image": m{"tag": "2"}, "auth": "unknown", "replicas": nil, "hosts": []any{"a"}, "added": true}
	assert.Equal(t, []string{"image.pullPolicy", "users"}, Dropped(before, after, nil))
	assert.Equal(t, []string{"auth", "hosts", "image", "replicas", "users"}, Dropped(before, nil, nil))
	assert.Empty(t, Dropped(nil, after, nil))

	defaults := m{"image": m{"tag": "1", "pullPolicy": "Always", "digest": ""}, "users": m{}, "auth": m{"password": "x"}, "replicas": 1, "hosts": []any{"a", "b"}}
	assert.Equal(t, []string{"replicas", "users"}, Dropped(before, nil, defaults), "what repeats a default is no loss")
}

package release

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestAURNAloneEntitlesNoStackToARelease(t *testing.T) {
	t.Parallel()
	me := Owner{Resource: "urn", Provider: "mine"}
	for name, c := range map[string]struct {
		status, owner, provider string
		claim                   claim
		want                    bool
	}{
		"a killed install":                {"pending-install", "urn", "mine", claim{stackRead: true}, true},
		"another backend":                 {"deployed", "urn", "theirs", claim{stackRead: true}, false},
		"another backend's install":       {"pending-install", "urn", "theirs", claim{}, false},
		"taken by another backend":        {"deployed", "urn", "theirs", claim{hasState: true}, false},
		"another resource":                {"deployed", "other", "mine", claim{}, false},
		"a replacement":                   {"deployed", "alias", "earlier", claim{replaced: &State{Instance: "i"}}, true},
		"a replacement of another":        {"deployed", "urn", "theirs", claim{replaced: &State{Instance: "j"}}, false},
		"format 1, a killed install":      {"pending-install", "urn", "", claim{stackRead: true}, true},
		"format 1, a failed install":      {"failed", "urn", "", claim{stackRead: true}, false},
		"format 1, another backend":       {"deployed", "urn", "", claim{stackRead: true}, false},
		"format 1, the stack is not read": {"deployed", "urn", "", claim{}, true},
	} {
		c.claim.Owner = me
		labels := storage.Labels{storage.RevisionLabel: "1", storage.InstanceLabel: "i", storage.OwnerLabel: c.owner, storage.ProviderLabel: c.provider}
		assert.Equal(t, c.want, c.claim.entitles(storage.History{{Revision: 1, Status: c.status, Labels: labels}}), name)
	}
}

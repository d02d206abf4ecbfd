package release

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestAURNAloneEntitlesNoStackToARelease(t *testing.T) {
	t.Parallel()
	me := Owner{Resource: "urn", Provider: "mine"}
	stackRead := Spec{Replaces: Replaced{StackRead: true}}
	for name, c := range map[string]struct {
		status, owner, provider string
		spec                    Spec
		want                    bool
	}{
		"a killed install":                {"pending-install", "urn", "mine", stackRead, true},
		"another backend":                 {"deployed", "urn", "theirs", stackRead, false},
		"another backend's install":       {"pending-install", "urn", "theirs", Spec{}, false},
		"taken by another backend":        {"deployed", "urn", "theirs", Spec{Prior: &State{}}, false},
		"another resource":                {"deployed", "other", "mine", Spec{}, false},
		"a replacement":                   {"deployed", "alias", "earlier", Spec{Replaces: Replaced{State: &State{Instance: "i"}}}, true},
		"a replacement of another":        {"deployed", "urn", "theirs", Spec{Replaces: Replaced{State: &State{Instance: "j"}}}, false},
		"format 1, a killed install":      {"pending-install", "urn", "", stackRead, true},
		"format 1, a failed install":      {"failed", "urn", "", stackRead, false},
		"format 1, another backend":       {"deployed", "urn", "", stackRead, false},
		"format 1, the stack is not read": {"deployed", "urn", "", Spec{}, true},
	} {
		c.spec.Owner = me
		labels := storage.Labels{storage.RevisionLabel: "1", storage.InstanceLabel: "i", storage.OwnerLabel: c.owner, storage.ProviderLabel: c.provider}
		assert.Equal(t, c.want, isEntitled(c.spec, storage.History{{Revision: 1, Status: c.status, Labels: labels}}), name)
	}
}

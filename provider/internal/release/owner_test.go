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

func TestARefusalSaysWhoseReleaseItIs(t *testing.T) {
	t.Parallel()
	me := Owner{Resource: "urn", Stack: "stack", Provider: "mine", DefaultProvider: "v2"}
	for want, marks := range map[string]storage.Labels{
		"another tool":                    {},
		"another Pulumi stack":            {storage.OwnerLabel: "other", storage.StackLabel: "other"},
		"another resource of this stack":  {storage.OwnerLabel: "other", storage.StackLabel: "stack"},
		"another backend or organisation": {storage.OwnerLabel: "urn", storage.ProviderLabel: "theirs", storage.DefaultProviderLabel: "v2"},
		"another version of the SDK":      {storage.OwnerLabel: "urn", storage.ProviderLabel: "theirs", storage.DefaultProviderLabel: "v1"},
	} {
		s := Spec{Owner: me}
		theirs := storage.History{{Revision: 1, Status: storage.Deployed, Labels: marks}}
		_, err := admit(s, theirs)
		assert.ErrorContains(t, err, want)

		s.Policy.TakeOwnership = true
		adopts, err := admit(s, theirs)
		assert.NoError(t, err, want)
		assert.True(t, adopts, want)
	}
}

func TestOnlyAnImportedOrAForeignReleaseIsAdopted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status string
		prior  *State
		adopts bool
	}{
		"our own":                   {storage.Deployed, &State{Instance: "i"}, false},
		"imported":                  {storage.Deployed, &State{Instance: "i", Imported: true}, true},
		"uninstalled, history kept": {storage.Uninstalled, nil, false},
	} {
		adopts, err := admit(Spec{Prior: c.prior}, storage.History{{Revision: 1, Status: c.status, Labels: storage.Labels{storage.InstanceLabel: "i"}}})
		assert.NoError(t, err, name)
		assert.Equal(t, c.adopts, adopts, name)
	}
}

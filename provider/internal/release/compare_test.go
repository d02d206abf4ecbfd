package release

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestOnlyOurOwnOperationsCountAsUnfinished(t *testing.T) {
	t.Parallel()
	head := func(revision int, status string, labels storage.Labels) storage.Head {
		return storage.Head{Revision: revision, Status: status, Labels: labels}
	}
	const killed = "revision 3 was made by a run that this state doesn't know of"
	for name, c := range map[string]struct {
		latest storage.Head
		want   string
	}{
		"as stored":            {head(2, storage.Deployed, storage.Labels{storage.RevisionLabel: "2"}), ""},
		"no record":            {storage.Head{}, ""},
		"our upgrade":          {head(3, "pending-upgrade", storage.Labels{storage.RevisionLabel: "3"}), killed},
		"Helm's upgrade":       {head(3, storage.Deployed, storage.Labels{storage.RevisionLabel: "2"}), ""},
		"our pre-delete hooks": {head(2, storage.Deployed, storage.Labels{storage.DestroyLabel: "a"}), unfinishedDestroy},
		"our uninstall":        {head(2, storage.Uninstalling, storage.Labels{storage.RemovingLabel: "2"}), unfinishedDestroy},
		"Helm's uninstall":     {head(2, storage.Uninstalling, nil), ""},
	} {
		assert.Equal(t, c.want, unfinished(c.latest, 2), name)
	}
}

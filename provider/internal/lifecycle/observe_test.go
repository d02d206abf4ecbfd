package lifecycle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

func TestOnlyOurOwnOperationsCountAsUnfinished(t *testing.T) {
	t.Parallel()
	head := func(revision int, status string, labels release.Labels) release.Head {
		return release.Head{Revision: revision, Status: status, Labels: labels}
	}
	const killed = "revision 3 was made by a run that this state doesn't know of"
	for name, c := range map[string]struct {
		latest release.Head
		want   string
	}{
		"as stored":            {head(2, release.Deployed, release.Labels{release.RevisionLabel: "2"}), ""},
		"no record":            {release.Head{}, ""},
		"our upgrade":          {head(3, "pending-upgrade", release.Labels{release.RevisionLabel: "3"}), killed},
		"Helm's upgrade":       {head(3, release.Deployed, release.Labels{release.RevisionLabel: "2"}), ""},
		"our pre-delete hooks": {head(2, release.Deployed, release.Labels{release.DestroyLabel: "a"}), unfinishedDestroy},
		"our uninstall":        {head(2, release.Uninstalling, release.Labels{release.RemovingLabel: "2"}), unfinishedDestroy},
		"Helm's uninstall":     {head(2, release.Uninstalling, nil), ""},
	} {
		assert.Equal(t, c.want, Unfinished(c.latest, 2), name)
	}
}

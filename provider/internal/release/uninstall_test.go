package release

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

func TestADestroyGoesOnUnlessTheReleaseHasBeenInUseSince(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		destroy, removing string
		finished          int
	}{
		"the same destroy":        {"2.70.9000000", "", 1},
		"an update came between":  {"2.7.9000000", "", 0},
		"copied from a revision":  {"1.70.9000000", "", 0},
		"hours ago":               {"2.70.1", "", 0},
		"of format 1":             {"", "", 0},
		"objects have gone since": {"2.7.9000000", "2", 1},
	} {
		labels := storage.Ran("pre-delete", 1)
		labels.Apply(storage.Labels{storage.DestroyLabel: c.destroy, storage.RemovingLabel: c.removing})
		progress := destroyProgress(storage.Head{Revision: 2, Labels: labels}, 70, time.UnixMilli(9000001))
		assert.Equal(t, c.finished, progress.Pre, name)
		assert.Equal(t, c.finished > 0, progress.Attempt == c.destroy, name)
	}
}

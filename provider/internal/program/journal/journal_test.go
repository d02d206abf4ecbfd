package journal

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
)

func privateTemp(t *testing.T) (files func() []string) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	return func() []string {
		found, err := filepath.Glob(filepath.Join(dir, "*"))
		require.NoError(t, err)
		return found
	}
}

func TestTheProcessesOfARunHearEachOtherAndNoOtherRun(t *testing.T) {
	files := privateTemp(t)
	first, second, stranger := Join("engine"), Join("engine"), Join("another engine")
	// It ends while the journal is empty, as a provider that is being updated does.
	Join("engine").Leave()

	a, b := object.Release{Name: "a"}, object.Release{Name: "b"}
	claim := []object.Key{object.ParseID("PersistentVolumeClaim ns/named-after-a-secret")}
	assert.Empty(t, Peers{Journal: first, Cluster: "one"}.Announce(a, claim, nil))
	assert.Empty(t, Peers{Journal: second, Cluster: "two"}.Announce(b, nil, claim))
	assert.Empty(t, Peers{Journal: stranger, Cluster: "one"}.Announce(b, nil, claim))
	peers := Peers{Journal: second, Cluster: "one", Links: []*dependency.Link{{Next: []*dependency.Link{{Release: a}}}}}
	assert.Equal(t, map[object.Key]plan.Rival{claim[0]: {Release: a, Precedes: true}}, peers.Announce(b, nil, claim))
	heir, _ := peers.Heir(claim[0], b)
	assert.Equal(t, a, heir)

	first.Enter(Member{Resource: "r"})
	first.Enter(Member{Resource: "r", Failed: true})
	assert.Equal(t, []Member{{Resource: "r", Failed: true}}, second.Members())
	assert.True(t, first.IsShared())
	assert.Equal(t, []bool{true, false}, []bool{second.Volunteer(), first.Volunteer()})

	require.Len(t, files(), 2)
	for _, file := range files() {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "named-after-a-secret")
	}
	first.Leave()
	stranger.Leave()
	assert.Empty(t, files())
	assert.Len(t, second.Members(), 1, "it outlives the file")
}

func TestARunDoesWithoutAJournalThatIsNotPrivate(t *testing.T) {
	files := privateTemp(t)
	Join("engine")
	require.NoError(t, os.Chmod(files()[0], 0o666))
	run := Join("engine")
	run.Enter(Member{Resource: "r"})
	assert.Len(t, run.Members(), 1)
	assert.False(t, run.IsShared())
	text, err := os.ReadFile(files()[0])
	require.NoError(t, err)
	assert.Empty(t, text)
}

func TestAnIdleProcessThatEndsTakesNoEntryWithIt(t *testing.T) {
	files := privateTemp(t)
	for round := range 300 {
		serving := Join("engine")
		var all sync.WaitGroup
		for _, act := range []func(){Join("engine").Leave, Join("engine").Leave, serving.Tree().Watching} {
			all.Go(act)
		}
		all.Wait()

		later := Join("engine")
		require.True(t, later.Tree().IsWatched(), round)
		require.True(t, serving.Tree().IsWatched(), round)
		later.Leave()
		serving.Leave()
		require.Empty(t, files(), round)
	}
}

func TestAJournalThatADeadProcessMeantToRemoveStillServes(t *testing.T) {
	privateTemp(t)
	require.True(t, Join("engine").file.abandon())
	Join("engine").Tree().Watching()
	assert.True(t, Join("engine").Tree().IsWatched())
}

func TestFailedRechecksWaitForTheLastTurn(t *testing.T) {
	privateTemp(t)
	first, second := Join("engine"), Join("engine")
	defer first.Leave()
	defer second.Leave()
	inStack := func() []string { return []string{"a", "renamed"} }

	first.FailRecheck("a")
	first.EndTurn("a")
	assert.Empty(t, first.FailedRechecks(inStack), "a resource of the stack is still to come")
	second.Declare("b", "renamed", "new")
	second.EndTurn("b", "renamed")
	assert.Empty(t, second.FailedRechecks(inStack), "a new one has begun")
	second.EndTurn("new")
	assert.Equal(t, []string{"a"}, second.FailedRechecks(inStack))
}

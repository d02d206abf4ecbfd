package program

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

func TestRemovalsShareOneSumOfTheStackUntilTheUpdateGoesOn(t *testing.T) {
	t.Parallel()
	const id, password = "PersistentVolumeClaim shop/data", "correct-horse-battery"
	claim := object.ParseID(id)
	run := offlineRun(t, "")
	state := &release.State{Instance: "a", Objects: map[string]string{id: "digest"}, Data: []string{claim.String()}, Secrets: []string{password}}
	run.SetStack(NewStack(nil, map[urn.URN]string{web: release.EncodeState(state)}, nil))
	assert.True(t, othersInUpdate(t.Context(), run, "", nil).Going[claim], "the program has not come to its Chart")

	members := []journal.Member{run.resource(web).member()}
	for range 3 {
		ctx := log.To(t.Context(), nil, &redact.Set{})
		assert.True(t, othersInUpdate(ctx, run, "", members).Staying[claim])
		assert.NotContains(t, log.Clean(ctx, password), password)
	}
	sums := 0
	for range run.others.All {
		sums++
	}
	assert.Equal(t, 2, sums)

	run.resource(web).stored.state = state
	run.resource(web).outcome.state = &release.State{Instance: "a"}
	run.applied.Add(1)
	assert.True(t, othersInUpdate(t.Context(), run, "", members).Going[claim], "an upgrade has dropped it")
}

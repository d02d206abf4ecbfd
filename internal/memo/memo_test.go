package memo

import (
	"maps"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKeyIsWorkedOutOnce(t *testing.T) {
	var m Map[string, int32]
	var calls atomic.Int32
	next := func() int32 { return calls.Add(1) }
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { assert.EqualValues(t, 1, m.Get("a", next)) })
	}
	callers.Wait()
	_, found := m.Find("b")
	assert.False(t, found)
	m.Get("b", next)
	value, found := m.Find("b")
	assert.True(t, found)
	assert.EqualValues(t, 2, value)
	assert.Equal(t, map[string]int32{"a": 1, "b": 2}, maps.Collect(m.All))
}

func TestAFailureIsKept(t *testing.T) {
	var m Map[string, int]
	_, _ = m.Try("a", func() (int, error) { return 0, assert.AnError })
	_, err := m.Try("a", func() (int, error) { return 1, nil })
	assert.ErrorIs(t, err, assert.AnError)
}

package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAResultIsRecalledByItsBuildAndTopicUntilItIsTrimmed(t *testing.T) {
	isolate(t)
	newRun().Remember("a", []byte("text"))
	assert.Equal(t, "text", string(newRun().Recall("a")))
	assert.Empty(t, newRun().Recall("b"))

	ours := thisBuild
	thisBuild = func() string { return "another" }
	assert.Empty(t, newRun().Recall("a"))
	thisBuild = ours

	full := newRun()
	full.cache.limit = 0
	full.Remember("b", []byte("text"))
	assert.Empty(t, newRun().Recall("a"))
}

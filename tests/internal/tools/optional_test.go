package tools

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// verdict notes how a test would have ended.
type verdict struct {
	testing.TB
	skipped, failed string
}

func (v *verdict) Skipf(format string, args ...any) {
	if v.failed == "" {
		v.skipped = fmt.Sprintf(format, args...)
	}
}

func (v *verdict) Fatalf(format string, args ...any) { v.failed = fmt.Sprintf(format, args...) }

func TestAMissingProgramSkipsATestExceptInCI(t *testing.T) {
	needing := func(program, ci string) verdict {
		t.Setenv("CI", ci)
		v := verdict{TB: t}
		Optional(&v, program)
		return verdict{skipped: v.skipped, failed: v.failed}
	}
	assert.Equal(t, verdict{}, needing("go", "true"))
	t.Setenv("PATH", t.TempDir())
	assert.Equal(t, verdict{skipped: "node is not on PATH"}, needing("node", ""))
	assert.Equal(t, verdict{failed: "CI must run every test: node is not on PATH"}, needing("node", "true"))
}

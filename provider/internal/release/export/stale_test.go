package export

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAValueIsStaleUnlessItWasReadAgainOrCannotComeBack(t *testing.T) {
	t.Parallel()
	made, declared, refused := Value{Text: "x"}, Value{Text: "x", Foreign: true}, errors.New("forbidden")
	for name, c := range map[string]struct {
		was           Value
		now           string
		unread        error
		preview, want bool
	}{
		"the same":                   {was: made, now: "x"},
		"another":                    {was: made, now: "y", want: true},
		"behind":                     {was: made, now: "x", unread: Absent{behind: true}, want: true},
		"deleted once it was read":   {was: made, unread: Absent{}},
		"dropped by who declared it": {was: declared, unread: Absent{}, want: true},
		"its kind is gone":           {was: made, unread: Absent{unserved: true}, want: true},
		"unreadable":                 {was: made, unread: refused, want: true},
		"unreadable in a preview":    {was: made, unread: refused, preview: true},
	} {
		assert.Equal(t, c.want, c.was.isStale(Value{Text: c.now}, c.unread, c.preview), name)
	}
}

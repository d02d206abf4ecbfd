package git

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderThatGitWouldNotCheckOutIsRefused(t *testing.T) {
	for _, idSize := range []int{20, 32} {
		id := strings.Repeat("61", idSize)
		folder := func(heading string) string { return heading + "\x00" + strings.Repeat("a", idSize) }
		entries, err := decodeFolder([]byte(folder("100664 a b")+folder("040000 c")), id)
		require.NoError(t, err)
		assert.Equal(t, entry{object: object{id: id}, name: "a b"}, entries["a b"])
		assert.True(t, entries["c"].IsDir())

		for _, data := range []string{folder("40000 .."), folder("40000 ."), folder("100644 a/b"), folder("100644 "), folder("x a"), folder("100644 a")[:idSize]} {
			_, err := decodeFolder([]byte(data), id)
			assert.ErrorContains(t, err, "would not check out", "%q", data)
		}
	}
}

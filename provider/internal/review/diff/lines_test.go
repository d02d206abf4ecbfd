package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func TestAListsItemsStayTogether(t *testing.T) {
	t.Parallel()
	const a, b, c = "- access: proxy|  name: a|  type: x", "- access: proxy|  name: b|  type: x", "- name: c|  type: x"
	for name, row := range map[string]struct{ before, after, want string }{
		"a new one that starts like the next": {"l:|" + b, "l:|" + a + "|" + b, "+- access: proxy|+  name: a|+  type: x"},
		"one that goes":                       {a + "|" + b, b, "-- access: proxy|-  name: a|-  type: x"},
		"one in place of another":             {"l:|" + a, "l:|" + c, "-- access: proxy|-  name: a|-  type: x|+- name: c|+  type: x"},
		"an edit in each of two": {
			"- name: a|  v: 1|- name: b|  v: 1", "- name: a|  v: 2|- name: b|  v: 3", "=- name: a|-  v: 1|+  v: 2|=- name: b|-  v: 1|+  v: 3",
		},
		"one that moves to another list": {"x:|" + c + "|y:|- d", "x:|y:|" + c + "|- d", "-- name: c|-  type: x|+- name: c|+  type: x"},
		"two that change places":         {"- a|- b|- c", "- b|- c|- a", "-- a|+- a"},
		"one that moves and changes":     {"- a:|  v: 1|- b", "- b|- a:|  v: 2", "-- a:|-  v: 1|+- a:|+  v: 2"},
		"a field of a map":               {"m:|  a: 1||  b: 1", "m:|  a: 1||  b: 2", "-  b: 1|+  b: 2"},
	} {
		var got []string
		for _, line := range diff.Blocks(strings.Split(row.before, "|"), strings.Split(row.after, "|")) {
			got = append(got, string(line.Sign)+line.Text)
		}
		assert.Equal(t, row.want, strings.Join(got, "|"), name)
	}
}

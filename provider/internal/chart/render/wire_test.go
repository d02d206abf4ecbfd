package render

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMessagesArriveWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("0123456789", wireBuffer/4)
	files := map[string]string{"b": long, "a": "\xff", "empty": ""}
	chart := packedChart{Templates: []packedFile{{Data: []byte(long)}, {Kept: 1}}, Subcharts: []packedChart{{Files: []packedFile{{Data: []byte("end")}}}}}
	var orders, replies bytes.Buffer
	for range 2 {
		require.NoError(t, order{Job: &job{Chart: chart}}.write(bufio.NewWriter(&orders)))
		require.NoError(t, reply{Outcome: &outcome{Files: files}}.write(bufio.NewWriter(&replies)))
	}
	orders.Truncate(orders.Len() - 1)
	replies.Truncate(replies.Len() - 1)
	fromProvider, fromWorker := bufio.NewReader(&orders), bufio.NewReader(&replies)

	o, err := readOrder(fromProvider)
	require.NoError(t, err)
	assert.Equal(t, long, string(o.Job.Chart.Templates[0].Data))
	assert.Equal(t, 1, o.Job.Chart.Templates[1].Kept)
	assert.Equal(t, "end", string(o.Job.Chart.Subcharts[0].Files[0].Data))
	r, err := readReply(fromWorker)
	require.NoError(t, err)
	assert.Equal(t, files, r.Outcome.Files)

	_, err = readOrder(fromProvider)
	require.ErrorContains(t, err, "EOF")
	_, err = readReply(fromWorker)
	require.ErrorContains(t, err, "EOF")
}

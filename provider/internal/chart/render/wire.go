package render

import (
	"bufio"
	"encoding/gob"
	"io"
)

// order is a message to a worker, and reply one from it. Each has one of its fields set.
type (
	order struct {
		Job    *job
		Answer *answer
	}
	reply struct {
		Query   *query
		Outcome *outcome
	}
)

// send gives each message an encoder of its own, since one holds on to a buffer as large as its largest message.
func send[M order | reply](to io.Writer, message M) error { return gob.NewEncoder(to).Encode(message) }

// receive takes a buffered reader, or gob would read ahead into a buffer that is then lost.
func receive[M order | reply](from *bufio.Reader) (message M, err error) {
	err = gob.NewDecoder(from).Decode(&message)
	return message, err
}

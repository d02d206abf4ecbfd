package render

import (
	"bufio"
	"encoding/gob"
	"io"
	"maps"
	"slices"
	"strings"
)

// order is a message to a worker, and reply one from it. Each has one of its pointers set.
//
// A message is gob, followed by the contents of its files. Gob would hold several copies of those.
type (
	order struct {
		Job    *job
		Answer *answer
	}
	reply struct {
		Query   *query
		Outcome *outcome
		// Sizes takes the place of the outcome's files.
		Sizes map[string]int
	}
)

// wireBuffer is the size of a pipe.
const wireBuffer = 64 << 10

func (o order) write(to *bufio.Writer) error {
	var contents [][]byte
	if o.Job != nil {
		j := *o.Job
		j.Chart = j.Chart.withFiles(func(file *packedFile) {
			contents = append(contents, file.Data)
			file.Data, file.Size = nil, len(file.Data)
		})
		o.Job = &j
	}
	// An encoder holds on to a buffer as large as its largest message, so each message gets its own.
	if err := gob.NewEncoder(to).Encode(o); err != nil {
		return err
	}
	for _, data := range contents {
		_, _ = to.Write(data) // Flush has the error.
	}
	return to.Flush()
}

// readOrder takes a buffered reader, or gob would read ahead into a buffer of its own.
func readOrder(from *bufio.Reader) (o order, err error) {
	if err = gob.NewDecoder(from).Decode(&o); err != nil || o.Job == nil {
		return o, err
	}
	o.Job.Chart = o.Job.Chart.withFiles(func(file *packedFile) {
		if err == nil {
			// A template can tell an empty file from a nil one.
			file.Data = make([]byte, file.Size)
			_, err = io.ReadFull(from, file.Data)
		}
	})
	return o, err
}

func (r reply) write(to *bufio.Writer) error {
	var files map[string]string
	if r.Outcome != nil {
		bare := *r.Outcome
		files, bare.Files = bare.Files, nil
		r.Outcome, r.Sizes = &bare, map[string]int{}
		for name, text := range files {
			r.Sizes[name] = len(text)
		}
	}
	if err := gob.NewEncoder(to).Encode(r); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = to.WriteString(files[name]) // Flush has the error.
	}
	return to.Flush()
}

func readReply(from *bufio.Reader) (r reply, err error) {
	if err = gob.NewDecoder(from).Decode(&r); err != nil || r.Outcome == nil {
		return r, err
	}
	r.Outcome.Files = make(map[string]string, len(r.Sizes))
	for _, name := range slices.Sorted(maps.Keys(r.Sizes)) {
		if r.Outcome.Files[name], err = readText(from, r.Sizes[name]); err != nil {
			break
		}
	}
	return r, err
}

func readText(from *bufio.Reader, size int) (string, error) {
	var text strings.Builder
	for text.Grow(size); text.Len() < size; {
		part, err := from.Peek(min(size-text.Len(), from.Size()))
		if err != nil {
			return "", err
		}
		text.Write(part)
		_, _ = from.Discard(len(part)) // It was there to peek at.
	}
	return text.String(), nil
}

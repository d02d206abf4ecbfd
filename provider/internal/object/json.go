package object

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// Encoded is JSON as WriteJSON gives it.
type Encoded []byte

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 32<<10) }}

// WriteJSON writes the very bytes that json.Marshal returns, which stored digests depend on. For decoded objects it takes a
// third of the time, and it never holds the whole text.
func WriteJSON(to io.Writer, value any) error {
	e := encoder{Writer: buffers.Get().(*bufio.Writer)}
	defer buffers.Put(e.Writer)
	defer e.Reset(nil)
	e.Reset(to)
	if e.value(value); e.err != nil {
		return e.err
	}
	return e.Flush()
}

var scratch = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// JSON is WriteJSON for a caller that keeps the result.
func JSON(value any) (Encoded, error) {
	buffer := scratch.Get().(*bytes.Buffer)
	defer scratch.Put(buffer)
	buffer.Reset()
	err := WriteJSON(buffer, value)
	return bytes.Clone(buffer.Bytes()), err
}

// encoder leaves the errors of writing to Flush.
type encoder struct {
	*bufio.Writer
	// keys holds those of the maps that are being written.
	keys []string
	err  error
}

func (e *encoder) put(text string) { _, _ = e.WriteString(text) }

func (e *encoder) value(value any) {
	switch v := value.(type) {
	case string:
		e.text(v)
	case bool:
		e.put(strconv.FormatBool(v))
	case int64:
		e.put(strconv.FormatInt(v, 10))
	case map[string]any:
		e.fields(v)
	case []any:
		e.items(v)
	case Encoded:
		_, _ = e.Write(v)
	default:
		e.other(value)
	}
}

func (e *encoder) other(value any) {
	data, err := json.Marshal(value)
	if err != nil {
		e.err = err
	}
	_, _ = e.Write(data)
}

func (e *encoder) fields(fields map[string]any) {
	if len(fields) == 0 {
		e.other(fields)
		return
	}
	outer, before := len(e.keys), "{"
	e.keys = slices.AppendSeq(e.keys, maps.Keys(fields))
	slices.Sort(e.keys[outer:])
	for _, key := range e.keys[outer:] {
		e.put(before)
		e.text(key)
		e.put(":")
		e.value(fields[key])
		before = ","
	}
	e.put("}")
	e.keys = e.keys[:outer]
}

func (e *encoder) items(items []any) {
	if len(items) == 0 {
		e.other(items)
		return
	}
	before := "["
	for _, item := range items {
		e.put(before)
		e.value(item)
		before = ","
	}
	e.put("]")
}

// escapes holds the library's spelling of each ASCII character that it doesn't leave as it is.
var escapes = func() (escapes [utf8.RuneSelf]string) {
	for c := range escapes {
		if quoted := quote(string(rune(c))); len(quoted) > 1 {
			escapes[c] = quoted
		}
	}
	return escapes
}()

// quote returns what JSON has between the quotes.
func quote(text string) string {
	data, _ := json.Marshal(text) // A string always encodes.
	return string(data[1 : len(data)-1])
}

func (e *encoder) text(text string) {
	e.put(`"`)
	start := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c < utf8.RuneSelf && escapes[c] == "" {
			i++
			continue
		}
		e.put(text[start:i])
		if start = i; c < utf8.RuneSelf {
			e.put(escapes[c])
			i++
		} else {
			for i < len(text) && text[i] >= utf8.RuneSelf {
				i++
			}
			e.put(quote(text[start:i]))
		}
		start = i
	}
	e.put(text[start:])
	e.put(`"`)
}
